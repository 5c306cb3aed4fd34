// On the demo fleet: pods, marks, objects and moments lead to the right place, and no problem to a dead end.
import assert from "node:assert/strict";
import { call, card, find, finish, look, open, page, phone, scene, see, settled, signIn, step, tab } from "./person.ts";

const { rows: [checkout] } = await call("v1/query", { from: "resource", where: { name: "checkout", cluster: "staging" }, expand: ["pods"] });
const pod: string = checkout.instances[0].pods[0].name;

await signIn(scene.token);

await step("a staging pod opens staging, and so do its logs", async () => {
  await find("pod=" + pod);
  await see("This is about staging / shop only");
  await see(`The pod ${pod} is in staging`);
  await settled();
  assert.doesNotMatch((await page.locator(".summary").innerText()) + (await card("Cause").innerText()), /prod-eu|OOMKilled/);
  await page.getByRole("navigation", { name: "Detail" }).getByRole("link", { name: "logs" }).click();
  await see(`kubectl logs ${pod} --context staging`, page.locator("dl"));
});

await step("a pod that is gone is placed by its hash, and one name in three clusters is said to be", async () => {
  await open("#/");
  await find(pod.replace(/.{5}$/, "zzzzz"));
  await see("This is about staging / shop only");
  await find("catalog-db-0");
  await see("could be in 3 clusters");
  await page.getByRole("link", { name: "prod-us / catalog" }).click();
  await see("This is about prod-us / catalog only");
});

await step("a name is found in any letter case, and a suggestion is a link", async () => {
  await find("Checkout");
  await see("checkout", page.getByRole("heading", { level: 1 }));
  await find("chekout");
  await page.getByRole("alert").getByRole("link", { name: "checkout" }).click();
  await see("checkout", page.getByRole("heading", { level: 1 }));
});

await step("a service whose Helm release has failed agrees with Problems", async () => {
  await open("#/service/payments?cluster=staging");
  await see("HelmReleaseFailed", card("Cause"));
  assert.equal(await page.locator(".summary.good").count(), 0);
});

await step("a service at risk is in trouble", async () => {
  await open("#/?owner=web&environment=prod&trouble=yes");
  await see("storefront", page.getByRole("rowheader"));
  await page.getByRole("gridcell", { name: "AtRisk, AtMaxReplicas" }).waitFor();
});

await step("the filters read an address as people write it, and leave the slash alone", async () => {
  await open("#/?trouble=no&service=deployment/checkout");
  await see(/1 of \d+ services/);
  assert.equal(await page.getByLabel("Only in trouble").isChecked(), false);
  await page.getByLabel("Only in trouble").focus();
  await page.keyboard.press("/");
  assert.equal(await page.evaluate(() => document.activeElement?.ariaLabel), "Go to a service");
});

await step("a node's, an autoscaler's and a release's problem lead to the services hit, and their owners", async () => {
  for (const [cause, service, owner] of [["NodeNotReady", "log-agent", "platform"], ["AtMaxReplicas", "storefront", "web"], ["HelmReleaseFailed", "payments", "billing"]]) {
    const { rows: [{ id }] } = await call("v1/query", { from: "problem", where: { cause } });
    await open("#/fetch/problem/" + id);
    await see(cause, page.getByRole("heading", { level: 1 }));
    await card("What it hits").getByRole("link", { name: owner, exact: true }).first().waitFor();
    await look("problem");
    await page.getByRole("link", { name: /^Open / }).click();
    await card(cause).getByRole("link", { name: owner, exact: true }).first().waitFor();
    await look("object-" + cause);
    await card(cause).getByRole("link", { name: service, exact: true }).click();
    await see(service, page.getByRole("heading", { level: 1 }));
    await card("Cause").waitFor();
  }
});

await step("a mark keeps the environment that it was made in", async () => {
  await open("#/service/deployment/checkout?environment=staging");
  await page.getByLabel("Name of the mark").fill("calm");
  await page.keyboard.press("Enter");
  await see("@calm in staging");
  await open("#/");
  await find("@calm");
  await see("This is about staging only");
});

await step("marks on a node and an entity lead to them", async () => {
  await call("v1/marks", { name: "box", root: "node", id: "prod-us-node-5" });
  await call("v1/marks", { name: "crew", root: "entity", id: "group:orders" });
  await find("@box");
  await see("prod-us-node-5", page.getByRole("heading", { level: 1 }));
  await find("@crew");
  await see("orders", page.getByRole("heading", { level: 1 }));
  await tab("Marks");
  await page.getByRole("link", { name: "prod-us-node-5" }).waitFor();
  await look("marks");
});

await step("the most restarts are found without knowing the language", async () => {
  await open("#/query?q=resource+environment%3Dprod&select=restart_count");
  await page.getByRole("columnheader", { name: "restart_count" }).getByRole("link").click();
  await see("restart_count ↓", page.locator("[aria-sort=descending]"));
  await see("checkout", card("Result").getByRole("row").nth(1));
  await see("environment=prod", card("About resource").getByRole("link", { name: /desc/ }));
  await page.getByLabel("Order by").fill("restart_count ");
  await page.getByRole("option", { name: /^desc/ }).waitFor();
  await open("#/query?q=resource&group_by=cluster");
  await page.getByRole("columnheader", { name: "count of instances" }).waitFor();
  await open("#/query?q=resource+zzz%3D1");
  await see("facets are listed below", page.getByRole("alert"));
});

await step("Back and a refresh keep what was unfolded, scrolled and typed", async () => {
  await open("#/service/deployment/checkout");
  await page.getByLabel("Name of the mark").fill("half-typed");
  await page.getByText("What an agent gets").click();
  await call("v1/marks", { name: "news", id: "checkout" });
  await page.getByRole("button", { name: "Refresh" }).click();
  await see("@news");
  assert.equal(await page.getByLabel("Name of the mark").inputValue(), "half-typed");
  await page.evaluate("scrollTo(0, 700); location.hash = '#/clusters'");
  await see("Clusters", page.getByRole("heading", { level: 1 }));
  await page.goBack();
  await page.waitForFunction(() => scrollY === 700);
  assert.equal(await page.locator("main > details[open]").count(), 1);
});

await step("large text fits a phone", async () => {
  await open("#/clusters");
  await page.setViewportSize(phone);
  await page.evaluate("document.documentElement.style.fontSize = '24px'");
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), phone.width);
});

await finish();
