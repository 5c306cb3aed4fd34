// A page is left open while a real collector falls silent.
import assert from "node:assert/strict";
import { act, call, finish, look, page, scene, see, signIn, step, tab } from "./person.ts";

await page.clock.install();

await step("the service is well while its collector reports", async () => {
  while (!(await call("v1/query", { from: "resource" })).total) await new Promise((done) => setTimeout(done, 200));
  await signIn(scene.token, "#/service/deployment/web?cluster=live");
  await see("Healthy", page.locator(".summary.good"));
});

await step("the open page says by itself that the cluster has stopped reporting", async () => {
  await act("silence");
  await page.clock.fastForward("06:00");
  await see("live has stopped reporting");
  await see("stale", page.getByRole("heading", { level: 1 }));
  assert.equal(await page.locator(".summary.good").count(), 0);
  await see("1 stale: live", page.getByRole("group", { name: "Coverage" }));
  await look("stale-service");
});

await step("so do the fleet and the clusters", async () => {
  await tab("Fleet");
  await page.getByRole("columnheader", { name: "live (stale)" }).waitFor();
  await page.getByRole("gridcell", { name: "Healthy, as of a stale report" }).waitFor();
  await look("stale");
  await tab("Clusters");
  await see(/live.*stale/, page.getByRole("row"));
});

await finish();
