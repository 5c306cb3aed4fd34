// Whether what a page shows is current. One bar says so for every page: when it was read, which clusters it rests on, and the moment it is of.

import { CoverageBar } from "./coverage.js";
import { fill, h } from "./dom.js";
import { exactTime } from "./format.js";
import { everywhere, hasPast, momentOf, nameOfPlace } from "./place.js";
import { linkToThisPage } from "./routes.js";
import { button, field, when } from "./widgets.js";

/** @import { Api } from "./api.js" */
/** @import { Route } from "./routes.js" */

export const refreshMs = 30_000;
/** A page that has missed two refreshes is out of date, though no call has failed: its tab was hidden, or the laptop asleep. */
const currentMs = 2.5 * refreshMs;

/**
 * Asks how the cluster in view is reporting. The reply's coverage also serves a page that asks nothing of the fleet.
 * @param {Api} api
 * @param {string} [name]
 * @returns {Promise<Cluster | undefined>}
 */
export async function clusterInView(api, name) {
  const reply = await api.queryIfAllowed({ from: "cluster", where: { name }, limit: 1 });
  return name ? /** @type {Cluster | undefined} */ (reply?.rows[0]) : undefined;
}

/** @param {{name: string, status: string, as_of?: string, cause?: string}} cluster */
export function silenceOf({ name, status, as_of, cause }) {
  const why = cause && ` (${cause})`;
  if (status === "missing") return h("p", { class: "notice bad" }, h("strong", {}, `${name} ${as_of ? "cannot be read" : "was never read"}`), why, ". Nothing is known of what runs there.");
  return status === "stale" && h("p", { class: "notice warn" }, h("strong", {}, `${name} has stopped reporting`), why, ". This is its last report, from ", when(as_of), ".");
}

function momentPicker() {
  const input = h("input", { type: "datetime-local", required: true });
  const submit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    picker.open = false;
    location.hash = linkToThisPage({ at: momentOf(input.valueAsNumber) });
  };
  const toggle = () => (input.value ||= input.max = momentOf(Date.now()).slice(0, 16));
  const picker = h("details", { class: "moment", toggle }, h("summary", {}, "Go back in time"),
    h("form", { class: "controls card", submit }, field("Moment, in UTC", input), h("button", {}, "Show it as it was")));
  return picker;
}

export class StatusBar {
  coverage = new CoverageBar();
  #picker = momentPicker();
  #place = h("div");
  #cluster = h("div");
  #age = h("div");
  #readAt = Date.now();
  /** Why the last refresh failed. */
  #cause = "";
  #isPast = false;

  /**
   * @param {() => void} refresh
   * @param {HTMLElement} credential what limits it
   */
  constructor(refresh, credential) {
    this.refreshButton = button("Refresh", refresh);
    this.element = h("aside", { class: "status" }, this.coverage.element, this.#picker, this.refreshButton, credential, this.#place, this.#cluster, this.#age);
  }

  /** @param {Route} route */
  showPlace({ page, place }) {
    this.#picker.hidden = !hasPast(page);
    this.#isPast = document.body.classList.toggle("past", Boolean(place.at));
    // The fleet's own filters show its place.
    const narrowed = page !== "" && nameOfPlace(place);
    fill(this.#place,
      place.at && h("p", { class: "notice past" }, h("strong", {}, "The past: "), `this is how it was at ${exactTime(place.at)}. `,
        h("a", { href: linkToThisPage({ at: undefined }) }, "Back to now")),
      narrowed && h("p", {}, `This is about ${narrowed} only. `, h("a", { href: linkToThisPage(everywhere) }, "Show it everywhere")));
  }

  /** @param {Cluster | undefined} cluster */
  showCluster(cluster) {
    fill(this.#cluster, cluster && silenceOf(cluster));
  }

  /** @param {boolean} busy */
  showBusy(busy) {
    fill(this.refreshButton, busy ? "Refreshing…" : "Refresh");
  }

  markCurrent() {
    [this.#readAt, this.#cause] = [Date.now(), ""];
    this.showAge();
  }

  /** @param {unknown} error */
  markFailed(error) {
    this.#cause = error instanceof Error ? error.message : String(error);
    this.showAge();
  }

  showAge() {
    const outdated = Boolean(this.#cause) || (!this.#isPast && Date.now() - this.#readAt > currentMs);
    document.body.classList.toggle("outdated", outdated);
    fill(this.#age, outdated && h("p", { class: "notice bad", role: "alert" },
      h("strong", {}, "This page is out of date"), this.#cause && ": " + this.#cause, `. It was read at ${exactTime(momentOf(this.#readAt))}.`));
  }
}
