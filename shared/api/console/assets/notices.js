// Errors and hints, and the parts of a page that may end in one.

import { ApiError, isDenied } from "./api.js";
import { fill, h } from "./dom.js";
import { counted, exactTime, some, words } from "./format.js";
import { linkToThing, linkToThisPage } from "./routes.js";
import { badge, muted, note } from "./widgets.js";

/** @import { Attributes, Child } from "./dom.js" */

/**
 * @param {string[] | undefined} names
 * @param {(name: string) => string | undefined} [linkOf]
 */
function didYouMean(names, linkOf) {
  const choices = (names ?? []).flatMap((name, i) => [i > 0 && " or ", linkOf?.(name) ? h("a", { href: linkOf(name) }, name) : name]);
  return choices.length > 0 && [" Did you mean ", ...choices, "?"];
}

/** @param {string} message */
function sentence(message) {
  // The server's advice names an agent's tool. The query page lists the same things.
  const plain = message.replace(/; describe_schema lists (.*)/, "; $1 are listed below").replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase());
  return /[.?!]$/.test(plain) ? plain : plain + ".";
}

/**
 * @param {unknown} error
 * @param {string} [root] where the ids that it suggests are
 */
export function failure(error, root) {
  const refusal = error instanceof ApiError ? error.refusal : undefined;
  const candidate = (/** @type {Candidate} */ { id, cluster, namespace, status }) =>
    h("li", {}, root ? h("a", { href: linkToThing({ root, id, cluster, namespace }) }, id) : id, " ", muted(cluster, " ", namespace), " ", status && badge(status));
  const field = refusal?.field ?? "";
  const suggestion = (/** @type {string} */ name) => {
    if (!root) return undefined;
    return field === "id" ? linkToThing({ root, id: name }) : ["cluster", "namespace", "environment", "detail"].includes(field) ? linkToThisPage({ [field]: name }) : undefined;
  };
  return h("div", { class: "notice bad", role: "alert" },
    sentence(error instanceof Error ? error.message : String(error)), didYouMean(refusal?.did_you_mean, suggestion),
    refusal?.candidates && h("ul", {}, refusal.candidates.map(candidate)));
}

/**
 * A hint is written for an agent, which reads its fields. This puts them in a sentence.
 * @param {Hint} hint
 */
function hintText({ code, field = "", value, count, clusters, message }) {
  const where = clusters ? " in " + some(clusters, clusters.length, 10) : "";
  if (code === "unknown_value") return `Nothing has the ${words(field)} ${value}`;
  if (code === "unknown_left_out") return `${counted(count ?? 0, "row is", "rows are")} left out${where}, because the ${words(field)} is not known`;
  if (code === "history_starts") return `History starts at ${exactTime(value ?? "")}: ${message}`;
  if (code === "muted") return `${counted(count ?? 0, "problem is", "problems are")} ${message}`;
  const about = [field && value && `${words(field)} ${value}`, where.trim()].filter(Boolean).join(", ");
  return [count?.toLocaleString("en"), message ?? words(code), about && `(${about})`].filter(Boolean).join(" ");
}

/** @param {Hint[]} hints */
export function hintsOf(hints = []) {
  return hints.map((hint) => h("p", { class: "notice warn" }, sentence(hintText(hint)), didYouMean(hint.did_you_mean)));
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
