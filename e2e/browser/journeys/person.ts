// A person at a browser. A journey fails on any script error, policy violation, or request to a stranger.
import assert from "node:assert/strict";
import { join } from "node:path";
import { chromium, type Locator, type Page } from "playwright-core";

export const scene = JSON.parse(process.argv[2]) as { url: string; token: string; chromium: string; pictures: string; control: string };

export const desk = { width: 1280, height: 900 };
export const phone = { width: 375, height: 740 };

const browser = await chromium.launch({ executablePath: scene.chromium });
const context = await browser.newContext({ viewport: desk, ignoreHTTPSErrors: true }); // The emulated gateway signs its own certificate.
context.setDefaultTimeout(45_000);
export const page: Page = await context.newPage();

const complaints: string[] = [];
page.on("pageerror", (error) => complaints.push(error.stack ?? error.message));
page.on("request", (request) => new URL(request.url()).hostname === "127.0.0.1" || complaints.push("a request to " + request.url()));
/** What the person was asked to confirm, and did. */
export const confirmed: string[] = [];
page.on("dialog", (dialog) => (dialog.type() === "confirm" ? (confirmed.push(dialog.message()), dialog.accept()) : complaints.push("a dialog: " + dialog.message())));
await page.exposeFunction("complain", (text: string) => complaints.push(text));
await page.addInitScript(`addEventListener("securitypolicyviolation", (event) => complain(event.violatedDirective + " " + event.blockedURI))`);

export async function step(name: string, act: () => Promise<unknown>): Promise<void> {
  try {
    await act();
    assert.deepEqual(complaints, []);
    console.log("ok:", name);
  } catch (error) {
    console.error("failed:", name, error, complaints, "\nat", page.url(), "the page says:\n", (await page.innerText("body")).slice(0, 3000));
    await browser.close();
    process.exit(1);
  }
}

export async function finish(): Promise<void> {
  await browser.close();
  console.log("finished");
}

export async function signIn(token: string, route = ""): Promise<void> {
  await page.goto(scene.url + route);
  await page.getByLabel("Token", { exact: true }).fill(token);
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Sign out" }).waitFor();
}

export async function open(route: string): Promise<void> {
  await page.goto(scene.url + "#/nowhere");
  await see("No such page");
  await page.goto(scene.url + route);
  await page.getByRole("heading", { name: "No such page" }).waitFor({ state: "detached" });
  await settled();
}

export async function find(text: string): Promise<void> {
  await page.locator("main").focus();
  await page.keyboard.press("/");
  await page.keyboard.type(text + "\n");
}

export function tab(name: string): Promise<void> {
  return page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name }).click();
}

/** Has the test do something that a person at a browser cannot. */
export async function act(action: string): Promise<void> {
  assert.ok((await fetch(`${scene.control}/${action}`)).ok);
}

export function card(title: string): Locator {
  return page.locator("section", { has: page.getByRole("heading", { name: title, level: 2 }) });
}

export async function see(text: string | RegExp, within: Locator = page.locator("body")): Promise<void> {
  await within.filter({ hasText: text }).first().waitFor();
}

export async function settled(): Promise<void> {
  await page.locator("[aria-busy=true]").first().waitFor({ state: "detached" });
}

export async function call(path: string, body?: object, token = scene.token): Promise<any> {
  const response = await fetch(scene.url + path, { method: body ? "POST" : "GET", headers: { Authorization: "Bearer " + token }, body: JSON.stringify(body) });
  return { status: response.status, ...((await response.json()) as object) };
}

/** Checks that the page has no error and fits a phone. With -pictures it saves it light, dark and on the phone. */
export async function look(name: string): Promise<void> {
  await settled();
  assert.deepEqual(await page.getByRole("alert").allInnerTexts(), []);
  // The status bar would otherwise be pictured wherever the page was scrolled to.
  if (scene.pictures) await page.evaluate("scrollTo(0, 0)");
  const save = async (variant: string): Promise<unknown> => scene.pictures && page.screenshot({ path: join(scene.pictures, `${name}${variant}.png`), fullPage: true });
  await save("");
  await page.emulateMedia({ colorScheme: "dark" });
  await save("-dark");
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(phone);
  await page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
  await page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
  await save("-phone");
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), phone.width, name + " is wider than a phone");
  await page.setViewportSize(desk);
}
