// The bar that stays in sight and says what the page's answers do not cover.

import { fill, h } from "./dom.js";
import { counted, some, tail } from "./format.js";
import { linkTo } from "./routes.js";
import { when } from "./widgets.js";

const kinds = /** @type {const} */ (["missing", "stale", "gaps"]);

/**
 * A page rests on several replies, so the bar has the shortfalls of them all.
 * @param {Coverage} a
 * @param {Coverage} b
 */
function merge(a, b) {
  /** @type {Coverage} */
  const both = {
    clusters: Math.max(a.clusters, b.clusters),
    repositories: a.repositories ?? b.repositories,
    as_of: [a.as_of, b.as_of].sort()[0],
  };
  for (const kind of kinds) {
    const all = [...(a[kind] ?? []), ...(b[kind] ?? [])];
    const distinct = [...new Map(all.map((one) => [[one.cluster, one.namespace, one.kinds].join("/"), one])).values()];
    both[kind] = distinct;
    both[`${kind}_total`] = Math.max(distinct.length, a[`${kind}_total`] ?? 0, b[`${kind}_total`] ?? 0);
  }
  return both;
}

/**
 * @param {Coverage} coverage
 * @param {typeof kinds[number]} kind
 */
function shortfall(coverage, kind) {
  const list = coverage[kind] ?? [];
  const total = coverage[`${kind}_total`] ?? list.length;
  if (total === 0) return null;
  const describe = (/** @type {Shortfall} */ one) => [one.cluster, one.namespace, one.kinds?.join(", "), one.cause].filter(Boolean).join(": ");
  const clusters = [...new Set(list.map((one) => tail(one.cluster, 24)))];
  const label = kind === "gaps" ? counted(total, "gap") : `${total} ${kind}`;
  // The total counts gaps, so it does not say in how many clusters those left unnamed are.
  const names = kind === "gaps" && total > list.length ? [...clusters.slice(0, 2), "…"].join(", ") : some(clusters, kind === "gaps" ? clusters.length : total, 2);
  return h("a", { class: "badge " + (kind === "missing" ? "bad" : "warn"), href: linkTo("clusters"), title: list.map(describe).join("\n") }, label, names && ": " + names);
}

export class CoverageBar {
  element = h("div", { class: "coverage", role: "group", "aria-label": "Coverage" });
  /** @type {Coverage | undefined} */
  known;

  clear() {
    this.reset();
    fill(this.element);
  }

  /** Starts afresh with the next reply. Until then the bar keeps what it says. */
  reset() {
    this.known = undefined;
  }

  /** @param {Coverage} coverage */
  add(coverage) {
    const known = (this.known = merge(this.known ?? coverage, coverage));
    const sources = [(known.clusters || !known.repositories) && counted(known.clusters, "cluster"), known.repositories && counted(known.repositories, "repository", "repositories")];
    const answered = h("span", { class: "muted" }, sources.filter(Boolean).join(" and "), " answered", known.as_of && [" · oldest report ", when(known.as_of)]);
    // With nothing to answer from, as before history starts, an empty page must not read as a healthy fleet.
    const silent = !known.clusters && !known.repositories && known.gaps?.[0];
    fill(this.element, answered, kinds.map((kind) => shortfall(known, kind)), silent && h("strong", {}, `Nothing is known. ${silent.cluster}: ${silent.cause}`));
  }
}
