// 1,000 services in 100 clusters. What keeps the grid quick is counted, not timed: calls, bytes and rows drawn.
import assert from "node:assert/strict";
import { card, finish, look, page, scene, see, settled, signIn, step } from "./person.ts";

const row = (name: string) => page.getByRole("row").filter({ hasText: name });

async function cost(): Promise<{ calls: number; bytes: number }> {
  const sizes = await page.evaluate(() => {
    const entries = performance.getEntriesByType("resource") as PerformanceResourceTiming[];
    performance.clearResourceTimings();
    return entries.filter((entry) => entry.name.endsWith("v1/query")).map((entry) => entry.decodedBodySize);
  });
  return { calls: sizes.length, bytes: sizes.reduce((sum, size) => sum + size, 0) };
}

await step("the failing service and its cluster are first, after a few small calls", async () => {
  await signIn(scene.token);
  await see("1,000 services in 100 clusters");
  await see("service-777", page.getByRole("rowheader").first());
  await settled();
  console.log(`the grid was whole ${Math.round(await page.evaluate(() => performance.now()))} ms after the page began to load`);
  assert.equal(await page.getByRole("columnheader").nth(1).textContent(), "cluster-42");
  assert.match((await row("service-777").getByRole("gridcell").first().getAttribute("aria-label"))!, /^Degraded/);
  assert.equal(await page.getByRole("gridcell", { name: "Degraded" }).count(), 1);
  assert.ok((await page.getByRole("row").count()) < 40);
  const { calls, bytes } = await cost();
  console.log(`the first screen took ${calls} queries and ${bytes} bytes`);
  assert.ok(calls > 0 && calls <= 12 && bytes < 150_000);
  await look("large");
});

await step("the last rows are read when they come into view", async () => {
  await page.getByRole("grid").focus();
  await page.keyboard.press("Control+End");
  await row("service-999").getByRole("gridcell", { name: "Healthy" }).first().waitFor();
  await settled();
  assert.equal(await row("service-999").getByRole("gridcell").first().getAttribute("aria-label"), "not deployed");
  assert.equal(await row("service-998").getByRole("gridcell", { name: "Healthy" }).count(), 100);
  assert.ok((await page.getByRole("row").count()) < 40);
  assert.ok((await cost()).calls <= 5);
});

await step("a name narrows the rows", async () => {
  await page.getByLabel("Service", { exact: true }).fill("service-12");
  await see("No problem matches");
  await see("10 of 1,000 services");
  assert.equal(await page.getByRole("rowheader").count(), 10);
});

await step("a service shows all its clusters", async () => {
  await page.goto(scene.url + "#/service/deployment/service-777");
  await see("cluster-42", card("Clusters side by side").getByRole("row").nth(1));
  await look("large-service");
  await page.getByRole("button", { name: "Show all 100" }).click();
  assert.equal(await card("Clusters side by side").getByRole("row").count(), 101);
});

await finish();
