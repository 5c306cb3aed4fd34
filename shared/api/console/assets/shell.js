// The frame around every page: navigation, the coverage bar, and moving from page to page.

import { connectPage } from "./access/connect.js";
import { forgetSession } from "./access/session.js";
import { Api } from "./api.js";
import { clustersPage } from "./clusters.js";
import { CoverageBar } from "./coverage.js";
import { fill, h, visible } from "./dom.js";
import { fleetPage } from "./fleet/page.js";
import { failure } from "./notices.js";
import { proposalsPage } from "./proposals.js";
import { queryPage } from "./query/page.js";
import { currentRoute, linkToThing } from "./routes.js";
import { servicePage } from "./service/page.js";
import { thingPage } from "./thing.js";
import { button, note, textInput, updateTimes } from "./widgets.js";

/** @import { Child } from "./dom.js" */
/** @import { Route } from "./routes.js" */
/** @typedef {Route & {api: Api, identity: Identity}} Visit */
/** @typedef {{title: string, content: Child, refresh?: () => Promise<unknown>}} Page A page with refresh keeps itself current. */

const refreshMs = 30_000;

/** @type {Map<string, {tab?: string, open: (visit: Visit) => Promise<Page>}>} */
const pages = new Map([
  ["", { tab: "Fleet", open: fleetPage }],
  ["query", { tab: "Query", open: queryPage }],
  ["clusters", { tab: "Clusters", open: clustersPage }],
  ["proposals", { tab: "Proposals", open: proposalsPage }],
  ["connect", { tab: "Connect", open: connectPage }],
  ["service", { open: servicePage }],
  ["fetch", { open: thingPage }],
]);

/** @returns {Promise<Page>} */
async function noPage() {
  return { title: "No such page", content: [h("h1", {}, "No such page"), h("a", { href: "#/" }, "Go to the fleet")] };
}

function finder() {
  const input = textInput({ type: "search", "aria-label": "Go to a service", "aria-keyshortcuts": "/", placeholder: "Service, pod or @mark" });
  addEventListener("keydown", (event) => {
    const typing = event.target instanceof Element && event.target.matches("input, textarea, select");
    if (event.key !== "/" || typing || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    input.focus();
  });
  const submit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    if (input.value.trim()) location.hash = linkToThing({ root: "resource", id: input.value.trim() });
    input.value = "";
  };
  return h("form", { role: "search", submit }, input);
}

export class Shell {
  #main = h("main", { tabindex: -1 });
  #tabs = h("nav", { "aria-label": "Pages" });
  #trouble = h("div");
  #coverage = new CoverageBar();
  #visit = new AbortController();
  #signedIn = new AbortController();
  /** @type {Page | undefined} */
  #page;
  #refreshing = false;

  /**
   * @param {string} token
   * @param {Identity} identity
   * @param {() => void} onExpired
   */
  constructor(token, identity, onExpired) {
    this.token = token;
    this.identity = identity;
    this.onExpired = onExpired;
  }

  start() {
    const signOut = button("Sign out", () => {
      forgetSession();
      location.reload();
    });
    const skip = h("button", { class: "skip", type: "button", click: () => this.#main.focus() }, "Skip to the content");
    const person = h("div", { class: "person" }, h("span", { class: "muted", title: `Rollcall ${this.identity.version}` }, this.identity.subject), signOut);
    fill(document.body,
      h("header", {}, skip, h("a", { class: "brand", href: "#/" }, "Rollcall"), this.#tabs, finder(), person),
      h("aside", { class: "status" }, this.#coverage.element, button("Refresh", () => (this.#page?.refresh ? this.#refresh() : this.#open())), this.#trouble),
      this.#main);

    const { signal } = this.#signedIn;
    const tick = () => {
      updateTimes();
      if (!document.hidden && !signal.aborted) this.#refresh();
    };
    setInterval(tick, refreshMs);
    document.addEventListener("visibilitychange", tick, { signal });
    addEventListener("hashchange", () => {
      this.#main.focus({ preventScroll: true });
      scrollTo(0, 0);
      this.#open();
    }, { signal });
    this.#open();
  }

  async #open() {
    this.#visit.abort();
    const { signal } = (this.#visit = new AbortController());
    const route = currentRoute();
    const api = new Api({ token: this.token, signal, onCoverage: (coverage) => this.#coverage.add(coverage), onExpired: () => this.#end() });
    this.#page = undefined;
    this.#coverage.reset();
    fill(this.#trouble);
    fill(this.#tabs, [...pages].map(([path, { tab }]) => tab && h("a", { href: "#/" + path, "aria-current": path === route.page && "page" }, tab)));
    fill(this.#main, h("div", { "aria-busy": "true" }, note("Loading…")));

    const root = route.page === "service" ? "resource" : route.id.split("/")[0];
    const open = pages.get(route.page)?.open ?? noPage;
    const page = await open({ ...route, api, identity: this.identity }).catch((error) => ({ title: "No answer", content: [h("h1", {}, "No answer"), failure(error, root)] }));
    if (signal.aborted) return;
    this.#page = page;
    document.title = visible(page.title) + " · Rollcall";
    fill(this.#main, page.content);
    /** @type {HTMLElement | null} */ (this.#main.querySelector("[autofocus]"))?.focus();
    // A page that asked nothing of the fleet still shows what is not covered.
    if (!this.#coverage.known) api.query({ from: "cluster", limit: 1 }).catch(() => signal.aborted || fill(this.#coverage.element));
  }

  async #refresh() {
    const { signal } = this.#visit;
    if (!this.#page?.refresh || this.#refreshing) return;
    this.#refreshing = true;
    this.#coverage.reset();
    try {
      await this.#page.refresh();
      fill(this.#trouble);
    } catch (error) {
      if (!signal.aborted) fill(this.#trouble, failure(new Error(`This page is out of date: ${error instanceof Error ? error.message : error}`)));
    }
    this.#refreshing = false;
  }

  #end() {
    this.#visit.abort();
    this.#signedIn.abort();
    this.onExpired();
  }
}
