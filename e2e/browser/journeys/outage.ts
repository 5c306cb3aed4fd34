// No page stays current when its server hangs or stops.
import assert from "node:assert/strict";
import { act, card, finish, open, page, scene, see, settled, signIn, step } from "./person.ts";

const outdated = page.getByRole("alert").filter({ hasText: "This page is out of date" });
const refresh = page.getByRole("button", { name: "Refresh", exact: true });

/** Lets a call that has been sent run out of time. */
async function timeOut(send: () => Promise<unknown>): Promise<void> {
  await Promise.all([page.waitForRequest("**/v1/**"), send()]);
  await page.clock.fastForward(21_000);
}

await page.clock.install();
await signIn(scene.token);

await step("a server that hangs leaves a page out of date, until it answers again", async () => {
  for (const route of ["#/", "#/clusters", "#/query?q=node"]) {
    await open(route);
    await act("hang");
    await timeOut(() => refresh.click());
    await see("Rollcall does not answer", outdated);
    await act("resume");
    await refresh.click();
    await outdated.waitFor({ state: "detached" });
  }
});

await step("a fleet that was opened in an outage gets its owners afterwards", async () => {
  await page.context().setOffline(true);
  await open("#/");
  await page.context().setOffline(false);
  await refresh.click();
  await page.getByLabel("Owner").selectOption("orders");
  await see("checkout", card("Problems"));
});

await step("a sign-in that hangs says so", async () => {
  await act("resume");
  await page.route("**/v1/whoami", () => {}, { times: 1 });
  await Promise.all([page.waitForRequest("**/v1/whoami"), page.reload()]);
  await see("Signing in…");
  await page.clock.fastForward(21_000);
  await page.getByRole("button", { name: "Try again" }).click();
  await settled();
});

await step("a healthy service does not stay green when the server has stopped", async () => {
  await open("#/service/statefulset/catalog-db");
  await see("Healthy", page.locator(".summary.good"));
  await act("stop");
  await page.clock.fastForward(31_000);
  await outdated.waitFor();
  assert.match(await page.locator("main").evaluate((main) => getComputedStyle(main).filter), /grayscale/);
});

await finish();
