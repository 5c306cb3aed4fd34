// Forty clusters with like names, of which ten fail alike and one was never read.
import assert from "node:assert/strict";
import { call, card, desk, finish, look, open, page, phone, scene, see, settled, signIn, step, tab } from "./person.ts";

await signIn(scene.token);

await step("a problem opens in the cluster that the fleet was filtered by", async () => {
  await open("#/?cluster=prod-eu-4");
  await card("Problems").getByRole("link", { name: /ledger/ }).first().click();
  await see("This is about prod-eu-4");
  await see("prod-eu-4", page.locator(".summary"));
});

await step("a team's green cell opens that team's service", async () => {
  await open("#/?owner=events");
  await page.getByRole("gridcell", { name: "Healthy" }).click();
  await see("tickets / owner events only");
  await see("Healthy", page.locator(".summary"));
  await see("events", card("Owner and runbook"));
});

await step("a whole name is one cluster, and a part is many", async () => {
  await open("#/clusters");
  await page.getByRole("link", { name: "prod-eu-1", exact: true }).click();
  await see("services in 1 cluster");
  await page.getByLabel("Cluster", { exact: true }).fill("gke");
  await see("in 2 clusters");
  assert.deepEqual((await page.getByRole("columnheader").allInnerTexts()).slice(1).map((name) => name.slice(-10)), ["cluster-39", "cluster-40"]);
});

await step("a cluster that was never read is not said to lack a service", async () => {
  await open("#/service/deployment/checkout?cluster=prod-ap");
  await see("prod-ap was never read");
  assert.doesNotMatch(await page.innerText("body"), /but not in/);
});

await step("a Service that selects no pod is no green cell", async () => {
  await open("#/?cluster=prod-eu-7&trouble=yes");
  await page.getByRole("row").filter({ hasText: "cart" }).getByRole("gridcell", { name: /^AtRisk/ }).click();
  await see("cart", page.getByRole("heading", { level: 1 }));
  assert.equal(await page.locator(".summary.good").count(), 0);
  await look("selector");
});

await step("a sorted query shows the highest figure beside each name", async () => {
  await open("#/query?q=resource+environment%3Dprod&order_by=restart_count+desc");
  await see(/deployment\/cart.*prod-eu-9.*500/, card("Result").getByRole("row").nth(1));
  await page.setViewportSize(phone);
  await card("Result").getByText("Scroll sideways").waitFor();
  await page.setViewportSize(desk);
});

await step("the change before the trouble comes first, and ten clusters' events once", async () => {
  await open("#/service/deployment/ledger");
  await see(/image app in 10 clusters.*1 → 2 3m before the trouble/, card("Timeline").getByRole("listitem").first());
  await card("Timeline").getByRole("button").click();
  assert.equal(await card("Timeline").getByText("Trouble3").count(), 1);
});

await step("the other clusters that are out of sync are counted", async () => {
  await see(/GitOps elsewhere9 in all/, card("Delivery"));
  await look("many-service");
});

await step("a proposal for forty clusters shows them all, and an empty value as one", async () => {
  const { id } = await call("v1/proposals", { id: "cart", reason: "More room.", patch: { metadata: { labels: { note: "" } }, spec: { replicas: 2 } } });
  await open("#/proposals/" + id);
  assert.equal(await card("Where to apply it").getByRole("heading", { level: 3 }).count(), 40);
  await see('+ ""', card("Diff"));
});

await step("a mark whose service has gone can be removed", async () => {
  await call("v1/marks", { name: "old", id: "cart", cluster: "prod-eu-30" });
  await fetch(scene.url + "v1/clusters/prod-eu-30", { method: "DELETE", headers: { Authorization: "Bearer " + scene.token } });
  await tab("Marks");
  await see(/@old.*no longer there/);
  await page.getByRole("button", { name: "Remove @old" }).click();
  await see("You have none");
});

await step("the fleet and the clusters fit a phone", async () => {
  await open("#/");
  await look("many-fleet");
  await tab("Clusters");
  await see("prod-ap", page.getByRole("row"));
  await settled();
  await look("many-clusters");
});

await finish();
