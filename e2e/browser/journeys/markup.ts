// Names, events and proposals that hold markup, in a fleet that has a missing cluster.
import assert from "node:assert/strict";
import { call, card, finish, look, page, scene, see, signIn, step } from "./person.ts";

const name = "<img src=x onerror=alert(1)>&?#%";

async function allIsText(picture: string): Promise<void> {
  await look(picture);
  assert.equal(await page.locator("body :is(img, script, b)").count(), 0);
  const links = await page.locator("a").evaluateAll((all) => all.map((link) => link.getAttribute("href")!));
  assert.deepEqual(links.filter((link) => !/^(#\/|https?:\/\/)/.test(link)), []);
  assert.doesNotMatch((await page.textContent("body"))!, /[\u001b\u202e]/);
  await see("1 missing: never-heard", page.getByRole("group", { name: "Coverage" }));
}

await step("the fleet shows the name, and the missing cluster as not read", async () => {
  await signIn(scene.token);
  await see(name, page.getByRole("rowheader"));
  await see("<script>", card("Problems"));
  await page.getByRole("gridcell", { name: "not read (the cluster is missing)" }).waitFor();
  await allIsText("markup-fleet");
});

await step("the service's link survives its name", async () => {
  await page.getByRole("rowheader").getByRole("link").click();
  await see(name, page.getByRole("heading", { level: 1 }));
  await see("<a href='javascript:alert(1)'>before</a>", card("Timeline"));
  await allIsText("markup-service");
});

await step("a query and a proposal", async () => {
  await page.goto(scene.url + "#/query?q=event");
  await see("before</a>", card("Result"));
  await allIsText("markup-query");
  const { id } = await call("v1/proposals", { id: "odd", reason: "<b>trust me</b>", patch: { spec: { replicas: 2 } } });
  await page.goto(scene.url + "#/proposals/" + id);
  await see("<b>trust me</b>", card("Reason"));
  await see("kubectl --context=odd", card("Where to apply it"));
  await allIsText("markup-proposal");
  await page.getByRole("link", { name: "1 missing" }).click();
  await see(/never-heard.*missing/, page.getByRole("row"));
  await allIsText("markup-clusters");
});

await step("the page itself spells out control characters, and links only to the web", async () => {
  const shown = await page.evaluate(async () => {
    const { h, outsideLink } = await import(new URL("dom.js", document.querySelector<HTMLScriptElement>("script[src]")!.src).href);
    const addresses = ["https://example.com/a", "HTTP://example.com", "javascript:alert(1)", " javascript:alert(1)//https://a", "data:text/html,x", "//example.com", "https://a.example/\u202e"];
    return { text: h("p", {}, "a\u001b[2J\u009b\u202e\u{e0041}b\r\n").textContent, tags: addresses.map((address) => outsideLink(address).tagName) };
  });
  assert.deepEqual(shown, { text: "a\\u001b[2J\\u009b\\u202e\\udb40\\udc41b\n", tags: ["A", "A", "SPAN", "SPAN", "SPAN", "SPAN", "SPAN"] });
});

await step("a broken link gets a message", async () => {
  for (const [route, message] of [["#/service/%E0%A4%A", "No answer"], ["#/constructor", "No such page"], ["#/fetch/nothing/x", "No answer"]]) {
    await page.goto(scene.url + route);
    await page.getByRole("heading", { name: message }).waitFor();
  }
});

await finish();
