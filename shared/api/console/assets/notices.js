// Errors and hints, and the parts of a page that may end in one.

import { ApiError, isDenied } from "./api.js";
import { fill, h } from "./dom.js";
import { some, words } from "./format.js";
import { linkToThing } from "./routes.js";
import { badge, muted, note } from "./widgets.js";

/** @import { Attributes, Child } from "./dom.js" */

/** @param {string[] | undefined} names */
function didYouMean(names) {
  return names?.length ? ` Did you mean ${names.join(" or ")}?` : "";
}

/** @param {string} message */
function sentence(message) {
  return /[.?!]$/.test(message) ? message : message + ".";
}

/**
 * @param {unknown} error
 * @param {string} [root] where the candidates of an ambiguous id are
 */
export function failure(error, root) {
  const refusal = error instanceof ApiError ? error.refusal : undefined;
  const candidate = (/** @type {Candidate} */ { id, cluster, namespace, status }) =>
    h("li", {}, root ? h("a", { href: linkToThing({ root, id, cluster, namespace }) }, id) : id, " ", muted(cluster, " ", namespace), " ", status && badge(status));
  return h("div", { class: "notice bad", role: "alert" },
    sentence(error instanceof Error ? error.message : String(error)), didYouMean(refusal?.did_you_mean),
    refusal?.candidates && h("ul", {}, refusal.candidates.map(candidate)));
}

/** @param {Hint[]} hints */
export function hintsOf(hints = []) {
  return hints.map(({ code, field, value, count, clusters, did_you_mean, message }) => {
    const about = [count?.toLocaleString("en"), field && (value ? `${field}=${value}` : field), clusters && "in " + some(clusters, clusters.length, 10)];
    const detail = about.filter(Boolean).join(", ");
    return h("p", { class: "notice warn" }, h("strong", {}, words(code)), detail && ` (${detail})`, message ? ": " + sentence(message) : ".", didYouMean(did_you_mean));
  });
}

/**
 * A part that loads by itself, so that its failure leaves the rest of the page standing.
 * @param {() => Promise<Child>} load
 */
export function later(load) {
  const holder = h("div", { "aria-busy": "true" }, note("Loading…"));
  load()
    .catch((error) => (isDenied(error) ? note("Your credential may not read this.") : failure(error)))
    .then((content) => {
      fill(holder, content);
      holder.removeAttribute("aria-busy");
    });
  return holder;
}

/**
 * A form that is sent once at a time, and shows its error beneath it.
 * @param {Attributes} attributes
 * @param {(values: FormData) => Promise<unknown>} send
 * @param {Child[]} children
 */
export function form(attributes, send, ...children) {
  const outcome = h("div", { class: "outcome" });
  const submit = async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    if (element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    fill(outcome);
    await send(new FormData(element)).catch((error) => fill(outcome, failure(error)));
    element.ariaBusy = null;
  };
  const element = h("form", { ...attributes, submit }, ...children, outcome);
  return element;
}
