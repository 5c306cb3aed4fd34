// The company login, from a shared link that lacks the address's final slash.
import assert from "node:assert/strict";
import { call, card, finish, look, page, scene, see, step } from "./person.ts";

const shared = "#/service/deployment/checkout";

await step("an answer that this tab did not ask for is refused", async () => {
  await page.goto(scene.url + "?code=made-up&state=made-up");
  await see("not started in this tab", page.getByRole("alert"));
  assert.equal(page.url(), scene.url);
  await page.goto("about:blank");
});

await step("someone with no role is told so, and can leave", async () => {
  await page.goto(scene.url);
  await page.getByRole("button", { name: "company login" }).click();
  await page.getByRole("link", { name: "stranger" }).click();
  await see("No access: ask an admin", page.getByRole("alert"));
  assert.equal(await page.getByRole("navigation").count(), 0);
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByRole("button", { name: "company login" }).waitFor();
  await page.context().clearCookies();
  await page.goto("about:blank");
});

await step("the login ends on the page of the shared link", async () => {
  await page.goto(scene.url.slice(0, -1) + shared);
  await page.getByRole("button", { name: "company login" }).waitFor();
  await look("login");
  await page.getByText("Ask for more than reading").click();
  await page.getByLabel("Add and remove marks").check();
  await page.getByRole("button", { name: "company login" }).click();
  await page.getByRole("link", { name: "member" }).click();
  await page.getByRole("heading", { name: "checkout", level: 1 }).waitFor();
  await page.getByLabel("Name of the mark").waitFor();
  assert.equal(page.url(), scene.url + shared);
});

await step("a mark that meets an ended login is not lost without a word", async () => {
  await page.clock.setFixedTime(Date.now() + 60_000);
  await page.route("**/v1/marks", (route) => route.continue({ headers: { ...route.request().headers(), authorization: "Bearer ended" } }), { times: 1 });
  await page.getByLabel("Name of the mark").fill("late");
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "member" }).click();
  await see("Your last change was not saved", page.getByRole("alert"));
  await page.getByLabel("Name of the mark").waitFor();
});

await step("the person connects a client, and mints and revokes a token of their own", async () => {
  await page.getByRole("link", { name: "Connect" }).click();
  await see(`"url": "${scene.url}mcp"`, card("Connect a client"));
  await see(`"clientId"`, card("Connect a client"));
  await page.getByLabel("Name", { exact: true }).fill("laptop");
  await page.keyboard.press("Enter");
  const minted = await card("Mint a token").locator("pre").innerText();
  assert.equal((await call("v1/whoami", undefined, minted)).person, "member");
  await page.getByRole("button", { name: "Revoke laptop" }).click();
  await see("You have no tokens");
  assert.equal((await call("v1/whoami", undefined, minted)).status, 401);
});

await step("a login that has ended is renewed at the provider", async () => {
  await page.evaluate(() => {
    const key = sessionStorage.key(0)!;
    sessionStorage.setItem(key, JSON.stringify({ ...JSON.parse(sessionStorage.getItem(key)!), token: "ended" }));
  });
  await page.clock.setFixedTime(Date.now() + 180_000);
  await page.reload();
  // The provider asks a native client's user every time.
  await page.getByRole("link", { name: "member" }).click();
  await page.getByRole("heading", { name: "Connect", level: 1 }).waitFor();
});

await finish();
