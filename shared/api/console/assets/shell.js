// The frame around every page: navigation, the status bar, and opening and refreshing pages.

import { connectPage } from "./access/connect.js";
import { limitsNotice } from "./access/limits.js";
import { takeMessage } from "./access/session.js";
import { Api, isOutage } from "./api.js";
import { clustersPage } from "./clusters.js";
import { fill, h, visible } from "./dom.js";
import { finder } from "./finder.js";
import { fleetPage } from "./fleet/page.js";
import { clusterInView, refreshMs, StatusBar } from "./freshness.js";
import { marksPage } from "./marks.js";
import { failure } from "./notices.js";
import { thingPage } from "./object/page.js";
import { everywhere, fixedMoment } from "./place.js";
import { planningPage } from "./planning.js";
import { currentPosition, redraw, restoreScroll, saveScroll, settled } from "./position.js";
import { proposalsPage } from "./proposals.js";
import { queryPage } from "./query/page.js";
import { currentRoute, linkTo, linkToThisPage, Redirect, replaceAddress } from "./routes.js";
import { servicePage } from "./service/page.js";
import { timelinePage } from "./timeline/page.js";
import { button, note, updateTimes } from "./widgets.js";

/** @import { ApiOptions } from "./api.js" */
/** @import { Child } from "./dom.js" */
/** @import { Route } from "./routes.js" */
/** @typedef {Route & {api: Api, identity: Identity}} Visit */
/**
 * @typedef {object} Page
 * @property {string} title
 * @property {Child} content
 * @property {() => Promise<unknown>} [refresh] reads its data again in place. Any other page is opened anew, and redrawn if an answer differs.
 */

/** @type {Map<string, {tab?: string, open: (visit: Visit) => Promise<Page>}>} */
const pages = new Map([
  ["", { tab: "Fleet", open: fleetPage }],
  ["timeline", { tab: "Timeline", open: timelinePage }],
  ["planning", { tab: "Planning", open: planningPage }],
  ["clusters", { tab: "Clusters", open: clustersPage }],
  ["query", { tab: "Query", open: queryPage }],
  ["proposals", { tab: "Proposals", open: proposalsPage }],
  ["marks", { tab: "Marks", open: marksPage }],
  ["connect", { tab: "Connect", open: connectPage }],
  ["service", { open: servicePage }],
  ["fetch", { open: thingPage }],
]);

/** @returns {Promise<Page>} */
async function noPage() {
  return { title: "No such page", content: [h("h1", {}, "No such page"), h("a", { href: "#/" }, "Go to the fleet")] };
}

/**
 * @param {unknown} error
 * @param {Route} route
 * @param {Cluster} [cluster] the one in view
 * @returns {Page}
 */
function noAnswer(error, { page, id }, cluster) {
  // The server looked only where it could, so its "not there" would mislead.
  const unread = cluster?.status === "missing" && note(`Whether this is in ${cluster.name} is not known.`);
  return { title: "No answer", content: [h("h1", {}, "No answer"), unread || failure(error, page === "service" ? "resource" : id.split("/")[0])] };
}

export class Shell {
  #main = h("main", { tabindex: -1 });
  #tabs = h("nav", { "aria-label": "Pages" });
  #brand = h("a", { class: "brand" }, "Rollcall");
  #message = h("div");
  #visit = new AbortController();
  #running = new AbortController();
  #position = currentPosition();
  /** @type {{page: Page, api: Api} | undefined} */
  #shown;
  #refreshing = false;

  /**
   * @param {Identity} identity
   * @param {Pick<ApiOptions, "token" | "onExpired">} credential
   */
  constructor(identity, credential) {
    this.identity = identity;
    this.credential = credential;
    this.status = new StatusBar(() => (this.#shown ? this.#refresh() : this.#open()), limitsNotice(new Api(credential), identity));
  }

  /** @param {() => void} signOut */
  start(signOut) {
    const skip = h("button", { class: "skip", type: "button", click: () => this.#main.focus() }, "Skip to the content");
    const person = h("div", { class: "person" }, h("span", { class: "muted", title: `Rollcall ${this.identity.version}` }, this.identity.subject), button("Sign out", signOut));
    const message = takeMessage();
    fill(this.#message, message && failure(message));
    this.status.element.append(this.#message);
    fill(document.body, h("header", {}, skip, this.#brand, this.#tabs, finder(), person), this.status.element, this.#main);

    const { signal } = this.#running;
    const tick = () => {
      if (document.hidden || signal.aborted) return;
      updateTimes();
      this.status.showAge();
      if (!currentRoute().place.at) this.#refresh();
    };
    setInterval(tick, refreshMs);
    document.addEventListener("visibilitychange", tick, { signal });
    history.scrollRestoration = "manual";
    addEventListener("addresschange", () => {
      this.#drawFrame();
      if (this.#shown) this.#readCluster(this.#shown.api).catch(() => {});
    }, { signal });
    addEventListener("hashchange", () => {
      saveScroll(this.#main, this.#position);
      fill(this.#message);
      this.#main.focus({ preventScroll: true });
      scrollTo(0, 0);
      this.#open();
    }, { signal });
    this.#open();
  }

  stop() {
    this.#visit.abort();
    this.#running.abort();
  }

  #drawFrame() {
    const route = currentRoute();
    this.#brand.href = linkTo("", everywhere);
    fill(this.#tabs, [...pages].map(([path, { tab }]) => tab && h("a", { href: linkTo(path), "aria-current": path === route.page && "page" }, tab)));
    this.status.showPlace(route);
  }

  /** Reads the page in the address. A refusal is a page too, and only an outage is an error. */
  async #read() {
    const route = currentRoute();
    const api = new Api({ ...this.credential, signal: this.#visit.signal, at: route.place.at, onCoverage: (coverage) => this.status.coverage.add(coverage) });
    const cluster = this.#readCluster(api).catch(() => undefined);
    const page = await (pages.get(route.page)?.open ?? noPage)({ ...route, api, identity: this.identity })
      .catch(async (error) => (error instanceof Redirect || isOutage(error) ? Promise.reject(error) : noAnswer(error, route, await cluster)));
    await cluster;
    return { page, api };
  }

  /** @param {Api} api */
  async #readCluster(api) {
    const cluster = await clusterInView(new Api(api.options), currentRoute().place.cluster);
    this.status.showCluster(cluster);
    return cluster;
  }

  async #open() {
    this.#visit.abort();
    const { signal } = (this.#visit = new AbortController());
    [this.#shown, this.#refreshing, this.#position] = [undefined, false, currentPosition()];
    const { at } = currentRoute().place;
    if (at && fixedMoment(at) !== at) replaceAddress(linkToThisPage({ at: fixedMoment(at) }));
    this.#drawFrame();
    this.status.coverage.clear();
    this.status.showCluster(undefined);
    this.status.showBusy(false);
    this.status.markCurrent();
    fill(this.#main, h("div", { "aria-busy": "true" }, note("Loading…")));

    const read = await this.#read().catch((error) => (error instanceof Redirect ? error : { page: noAnswer(error, currentRoute()), api: new Api() }));
    if (signal.aborted) return;
    if (read instanceof Redirect) return this.#follow(read);
    this.#shown = read;
    document.title = visible(read.page.title) + " · Rollcall";
    fill(this.#main, read.page.content);
    /** @type {HTMLElement | null} */ (this.#main.querySelector("[autofocus]"))?.focus();
    await settled(this.#main);
    if (!signal.aborted && scrollY === 0) restoreScroll(this.#main, this.#position);
  }

  /** @param {Redirect} redirect */
  #follow(redirect) {
    this.#shown = undefined;
    replaceAddress(redirect.message);
    this.#open();
  }

  async #refresh() {
    const [shown, { signal }] = [this.#shown, this.#visit];
    if (!shown || this.#refreshing) return;
    this.#refreshing = true;
    this.status.showBusy(true);
    this.status.coverage.reset();
    try {
      await (shown.page.refresh ? Promise.all([shown.page.refresh(), this.#readCluster(shown.api)]) : this.#reopen(shown.api, signal));
      if (!signal.aborted) this.status.markCurrent();
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof Redirect) return this.#follow(error);
      this.status.markFailed(error);
    }
    if (signal.aborted) return;
    this.#refreshing = false;
    this.status.showBusy(false);
  }

  /**
   * @param {Api} before what the page in view was drawn from
   * @param {AbortSignal} signal
   */
  async #reopen(before, signal) {
    const read = await this.#read();
    const newer = h("div", {}, read.page.content);
    await settled(newer);
    signal.throwIfAborted();
    if (read.api.outage) throw read.api.outage;
    if (read.api.heardTheSameAs(before)) return;
    this.#shown = read;
    document.title = visible(read.page.title) + " · Rollcall";
    redraw(this.#main, newer);
  }
}
