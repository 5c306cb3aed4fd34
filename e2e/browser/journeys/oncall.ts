// From the sign-in to the cause, a query, a proposal and a token, on the demo fleet.
import assert from "node:assert/strict";
import { call, card, finish, look, page, scene, see, settled, signIn, step, tab } from "./person.ts";

const option = (name: string | RegExp) => page.getByRole("option", { name });

await step("a wrong token is refused, and a right one opens the fleet", async () => {
  await page.goto(scene.url);
  await look("signin");
  await page.getByLabel("Token", { exact: true }).fill("wrong");
  await page.keyboard.press("Enter");
  await see("not valid here", page.getByRole("alert"));
  await signIn(` ${scene.token} `);
  await see("3 clusters answered", page.getByRole("group", { name: "Coverage" }));
  await see(/checkout.*OOMKilled/, card("Problems").getByRole("listitem").first());
  assert.equal(await page.evaluate("localStorage.length"), 0);
});

await step("every cell of the grid is what the API says", async () => {
  await see("checkout", page.getByRole("grid"));
  await look("fleet");
  const { rows } = await call("v1/query", { from: "resource" });
  const clusters = (await page.getByRole("columnheader").allTextContents()).slice(1);
  for (const { id, instances } of rows) {
    const cells = page.getByRole("row").filter({ has: page.getByTitle(id, { exact: true }) }).getByRole("gridcell");
    const shown = await cells.evaluateAll((all) => all.map((cell) => cell.ariaLabel!.split(",")[0]));
    // A cell is at risk where its workload is well, and has a problem all the same.
    assert.deepEqual(shown.map((status) => status.replace("AtRisk", "Healthy")), clusters.map((name) => instances.find((one: { cluster: string }) => one.cluster === name)?.status ?? "not deployed"), id);
  }
  assert.equal(await page.getByRole("rowheader").count(), rows.length);
});

await step("filters hold on one instance, and are in the link", async () => {
  await page.getByLabel("Environment").selectOption("staging");
  await page.getByLabel("Only in trouble").check();
  await see("2 of 10 services in 1 cluster");
  await page.reload();
  await see("2 of 10 services in 1 cluster");
  assert.deepEqual(await page.getByRole("rowheader").allInnerTexts(), ["notifications", "payments"]);
  assert.doesNotMatch(await card("Problems").innerText(), /OOMKilled/);
});

await step("the keyboard reaches a failing cell", async () => {
  await page.getByRole("link", { name: "Rollcall" }).click();
  await see("10 services in 3 clusters");
  await settled();
  await page.getByLabel("Service", { exact: true }).fill("CHECK");
  await page.getByRole("grid").focus();
  await page.keyboard.press("ArrowRight");
  await see("deployment/checkout in prod-eu: Degraded, OOMKilled");
  await page.keyboard.press("Enter");
  await see("This is about prod-eu only");
});

await step("the service's page gives the cause", async () => {
  await page.getByRole("link", { name: "Show it everywhere" }).click();
  await see("Healthy in prod-us, staging");
  await see(/OOMKilled.*exit code 137.*memory limit 256Mi/, card("Cause"));
  await see(/orders.*put it back to 512Mi/, card("Owner and runbook"));
  await see(/512Mi → 256Mi 3m before the trouble/, card("Timeline"));
  await see(/under provisioned.*limit 256Mi/, card("Usage against requests"));
  await see("prod-us", card("Clusters side by side"));
  assert.deepEqual(await card("Clusters side by side").locator("td mark").allInnerTexts(), ["3.9.0", "256Mi", "256Mi"]);
});

await step("a mark made here works for an agent, and in the finder", async () => {
  await page.getByLabel("Name of the mark").fill("culprit");
  await page.keyboard.press("Enter");
  await see("@culprit", card("Owner and runbook"));
  await look("service");
  assert.equal((await call("v1/fetch/resource?id=@culprit")).id, "deployment/checkout");
  await card("Owner and runbook").getByRole("link", { name: "orders" }).click();
  await see("Group", page.locator("dl"));
  await look("owner");
  await page.keyboard.press("/");
  await page.keyboard.type("@culprit\n");
  await page.waitForURL(/#\/service\/deployment\/checkout$/);
  await page.getByRole("button", { name: "Remove @culprit" }).click();
  await page.getByRole("button", { name: "Remove @culprit" }).waitFor({ state: "detached" });
  assert.equal((await call("v1/marks")).total, 0);
  await call("v1/marks", { name: "there", id: "checkout", cluster: "staging" });
  await page.goto(scene.url + "#/service/@there");
  await see("This is about staging only");
  await page.getByRole("link", { name: "Rollcall" }).click();
});

await step("every problem leads to a page", async () => {
  await tab("Fleet");
  await card("Problems").getByRole("button").click();
  const links = await card("Problems").getByRole("link").evaluateAll((all) => all.map((link) => link.getAttribute("href")));
  assert.ok(links.length > 5);
  for (const link of links) {
    await tab("Proposals");
    await page.getByRole("heading", { name: "Proposals", level: 1 }).waitFor();
    await page.goto(scene.url + link);
    await page.getByText("What an agent gets").waitFor();
    await settled();
    assert.equal(await page.getByRole("alert").count(), 0, link!);
  }
});

await step("the query box completes a root, a facet, an operator and a value", async () => {
  await tab("Query");
  await see("Workloads", card("Roots"));
  for (const [typed, offered] of [["reso", /^resource/], ["rea", /^reason/], ["", /^reason=/], ["oom", /^OOMKilled/]] as const) {
    await page.keyboard.type(typed);
    await option(offered).waitFor();
    if (typed === "rea") await look("completion");
    await page.keyboard.press("Tab");
  }
  assert.equal(await page.getByLabel("Query", { exact: true }).inputValue(), "resource reason=OOMKilled");
  await page.keyboard.press("Enter");
  await see(/1 row.*deployment\/checkout.*prod-eu/, card("Result"));
  await look("query");
});

await step("a query's errors, hints, groups, JSON and pages are shown", async () => {
  const box = page.getByLabel("Query", { exact: true });
  const run = async (text: string, expected: string | RegExp): Promise<void> => {
    await box.fill(text);
    await box.press("Enter");
    await see(expected, page.locator("main"));
  };
  await run("resource restarts>1", "Did you mean restart_count");
  await run("resource environment=production", "Did you mean prod");
  await page.getByLabel("Count by").fill("cluster");
  await run("resource status=Degraded", /3 rows.*prod-eu2/);
  await box.fill('{"from":"resource","where":{"environment":"sta');
  await option("staging").click();
  await run((await box.inputValue()) + '"},"limit":6}', "6 of 10 rows");
  await page.getByRole("button", { name: "Show more" }).click();
  await see("Result10 rows");
  await run("{not json", /JSON/);
  await page.getByRole("alert").waitFor();
});

await step("every root's rows are shown, and lead to a page", async () => {
  for (const { name } of (await call("v1/schema")).roots) {
    await page.goto(`${scene.url}#/query?q=${name}`);
    await card("About " + name).waitFor();
    await card("Result").waitFor();
    const link = card("Result").locator("td a[href^='#/']").first();
    if ((await link.count()) === 0) continue;
    await link.click();
    await page.getByRole("heading", { name: "Query", level: 1 }).waitFor({ state: "detached" });
    await settled();
    assert.deepEqual(await page.getByRole("alert").allInnerTexts(), [], name);
  }
});

await step("a proposal shows its diff and where to apply it", async () => {
  const containers = [{ name: "app", resources: { limits: { memory: "512Mi" } } }];
  const { id } = await call("v1/proposals", { id: "checkout", environment: "prod", reason: "It is OOM-killed at 256Mi.", patch: { spec: { template: { spec: { containers } } } } });
  await tab("Proposals");
  await page.getByRole("link", { name: id }).click();
  await see(/limits\.memory- 256Mi\+ 512Mi/, card("Diff"));
  await see("deploy/checkout/prod-eu", card("Where to apply it"));
  await look("proposal");
});

await step("clusters show their freshness, and a page that cannot refresh says so", async () => {
  await tab("Clusters");
  await see(/prod-eu.*dump.*v1\./, page.getByRole("row"));
  await look("clusters");
  await page.context().setOffline(true);
  await page.getByRole("button", { name: "Refresh" }).click();
  await see("This page is out of date", page.getByRole("alert"));
  await page.context().setOffline(false);
});

await step("a minted token sees only its cluster, until it is revoked", async () => {
  await tab("Connect");
  await see(`"url": "${scene.url}mcp"`, card("Connect a client"));
  await page.getByLabel("Name", { exact: true }).fill("laptop");
  await page.getByLabel("Only these clusters").fill("staging");
  await page.getByRole("button", { name: "Mint the token" }).click();
  const minted = await card("Mint a token").locator("pre").innerText();
  await see("laptop", card("Tokens"));
  await look("connect");

  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByLabel("Token", { exact: true }).waitFor();
  assert.equal(await page.evaluate("sessionStorage.length"), 0);
  await signIn(minted, "#/");
  await see("10 services in 1 cluster");
  assert.doesNotMatch(await page.innerText("body"), /prod-eu|prod-us/);

  const { tokens } = await call("v1/tokens");
  const { id } = tokens.find((token: { name: string }) => token.name === "laptop");
  await fetch(`${scene.url}v1/tokens/${id}`, { method: "DELETE", headers: { Authorization: "Bearer " + scene.token } });
  // By its address, since the page's own next call may already have taken the tabs away.
  await page.goto(scene.url + "#/clusters");
  await see("expired, or was revoked", page.getByRole("alert"));
});

await finish();
