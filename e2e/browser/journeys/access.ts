// One session for all tabs, and tokens that are what they seem.
import assert from "node:assert/strict";
import { call, card, confirmed, finish, look, open, page, scene, see, signIn, step } from "./person.ts";

const secret = card("Mint a token").locator("pre");
const mintButton = page.getByRole("button", { name: "Mint the token" });

async function mint(name: string, fields: Record<string, string> = {}): Promise<void> {
  for (const [label, value] of Object.entries({ Name: name, "Expires in": "", "Only these namespaces": "", ...fields })) await page.getByLabel(label, { exact: true }).fill(value);
  await mintButton.click();
}

async function staySignedIn(token: string): Promise<void> {
  await page.getByLabel("Stay signed in").check();
  await page.getByLabel("Token", { exact: true }).fill(token);
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Sign out" }).waitFor();
}

await step("signing out in one tab signs out the others", async () => {
  await page.goto(scene.url);
  await staySignedIn(scene.token);
  const second = await page.context().newPage();
  await second.goto(scene.url + "#/connect");
  await second.getByRole("button", { name: "Mint the token" }).waitFor();
  await page.getByRole("button", { name: "Sign out" }).click();
  await second.getByLabel("Token", { exact: true }).waitFor();
  await second.close();
});

await step("an old tab's refusal leaves a newer sign-in alone", async () => {
  const { token, id } = await call("v1/tokens", { name: "old" });
  const old = await page.context().newPage();
  await old.goto(scene.url);
  await old.getByLabel("Token", { exact: true }).fill(token);
  await old.keyboard.press("Enter");
  await old.getByRole("grid").waitFor();
  await staySignedIn(scene.token);
  await fetch(`${scene.url}v1/tokens/${id}`, { method: "DELETE", headers: { Authorization: "Bearer " + scene.token } });
  await old.getByRole("button", { name: "Refresh" }).click();
  await old.locator(".person", { hasText: "admin" }).waitFor();
  await old.close();
  await page.reload();
  await page.getByRole("button", { name: "Sign out" }).waitFor();
});

await step("a secret is labelled, and goes with a refusal or its revocation", async () => {
  await open("#/connect");
  await mint("wide");
  await see(/wide.*is for all clusters/, card("Mint a token"));
  await mint("narrow", { "Expires in": "7 days" });
  await page.getByRole("alert").waitFor();
  assert.equal(await secret.count(), 0);
  await mint("brief");
  await secret.waitFor();
  await page.getByRole("button", { name: "Revoke brief" }).click();
  await secret.waitFor({ state: "detached" });
  assert.match(confirmed.at(-1)!, /"brief"/);
});

await step("a double click mints one token, and an expired one says so", async () => {
  const name = "n".repeat(200);
  await call("v1/tokens", { name: "fleeting", expires_in: "1s" });
  await page.getByLabel("Name", { exact: true }).fill(name);
  await mintButton.dblclick({ delay: 600 });
  await secret.waitFor();
  assert.equal((await call("v1/tokens")).tokens.filter((token: { name: string }) => token.name === name).length, 1);
  await page.getByRole("button", { name: "Refresh" }).click();
  await see(/fleeting expired/, card("Tokens"));
  assert.ok(await card("Tokens").locator(".scrolls").evaluate((frame) => frame.scrollWidth <= frame.clientWidth), "a long name pushes Revoke out of view");
  await look("tokens");
});

await step("a limit that matches nothing is pointed out, to its maker and to its user", async () => {
  await mint("typo", { "Only these namespaces": "Shop" });
  await see("The namespace Shop matches no workload. Did you mean shop?", card("Mint a token"));
  const token = await secret.innerText();
  await page.getByRole("button", { name: "Revoke admin" }).click();
  assert.match(confirmed.at(-1)!, /You are signed in with it/);
  await page.getByLabel("Token", { exact: true }).waitFor();
  await signIn(token, "#/");
  await see("Your token is limited to namespace Shop");
  await see("The namespace Shop matches no workload");
});

await finish();
