// From a service to the edit that broke it, and back to how things were. Only the keyboard is used.
import assert from "node:assert/strict";
import type { Locator } from "playwright-core";
import { card, finish, look, open, page, scene, see, signIn, step } from "./person.ts";

/** Tabs to a control, and presses Enter. */
async function choose(control: Locator): Promise<void> {
  await control.waitFor();
  for (let presses = 0; !(await control.evaluate((element) => element === document.activeElement)); presses++) {
    assert.ok(presses < 120, "the keyboard does not reach " + control);
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
}

const tab = (name: string) => choose(page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name }));

await step("a service whose pods are ready leads with its suspect, and marks the broken hop", async () => {
  await signIn(scene.token, "#/service/deployment/web");
  await see("Suspects", page.locator("section").first());
  await see(/likely Service cart.*9090.*kubectl-patch/, card("Suspects"));
  await see(/shop\.example\.com.*Ingress shop.*Service web.*Deployment web.*Service cart.*Broken here/, card("Path"));
  assert.equal(await page.locator(".summary.good").count(), 0);
  await look("suspect");
});

await step("the suspect's page has its change, its owner and what depends on it", async () => {
  await choose(card("Suspects").getByRole("link", { name: "Service cart" }));
  await see(/targetPort.*5000 → 9090 by kubectl-patch/, card("Timeline"));
  await see("orders", card("Owner"));
  await see("Deployment web", card("What depends on it"));
  await look("object");
});

await step("the timeline has the incident that is over, and leads to the fleet of that time", async () => {
  await tab("Timeline");
  await see(/Incident .*deployment\/web resolved/, card("What happened"));
  await see(/Service cart.*targetPort/, card("What happened"));
  await look("timeline");
  await choose(card("What happened").getByRole("link", { name: /deployment\/web/ }).last());
  await see("web", card("What it hits"));
  await look("incident");
  await choose(page.getByRole("link", { name: "as it was then" }));
  await see("The past: this is how it was");
  await see("deployment/web", card("Problems"));
  await look("past");
});

await step("links stay in the past until the person leaves it", async () => {
  await choose(card("Problems").getByRole("link", { name: "deployment/web" }));
  await see("Degraded", page.getByRole("heading", { level: 1 }));
  await see("The past");
  await choose(page.getByRole("link", { name: "Back to now" }));
  await see("Healthy", page.getByRole("heading", { level: 1 }));
});

await step("a moment before history starts is not a healthy fleet", async () => {
  await choose(page.getByText("Go back in time"));
  await page.getByLabel("Moment, in UTC").fill(new Date(Date.now() - 86_400_000).toISOString().slice(0, 16));
  await page.keyboard.press("Enter");
  await see(/Nothing is known.*history starts/, page.getByRole("group", { name: "Coverage" }));
  await open("#/clusters?at=-1h");
  assert.match(page.url(), /at=\d{4}-/);
});

await step("an object that is gone still has its past", async () => {
  await open("#/fetch/object/configmap/retired?cluster=prod-eu&namespace=shop");
  await see("deleted", card("Timeline"));
});

await step("planning shows what expires and how full things are", async () => {
  await open("#/planning");
  await see(/in 5d.*Certificate shop-tls/, card("Expiring"));
  await see(/node-1.*25%95%/, card("Nodes"));
  await see(/80%.*compute/, card("Quotas"));
  await look("planning");
});

await finish();
