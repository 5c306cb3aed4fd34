// What a token is limited to. A limit that matches nothing looks like a healthy, empty fleet, so it is pointed out.

import { fill, h } from "../dom.js";

/** @import { Api } from "../api.js" */

/** @param {Narrowing} narrow */
export function describeLimits(narrow = {}) {
  return Object.entries(narrow).map(([what, values]) => `${values.length === 1 ? what.slice(0, -1) : what} ${values.join(", ")}`).join("; ");
}

/**
 * Warns of the clusters and namespaces in which this caller sees no workload.
 * @param {Api} api
 * @param {Narrowing} narrow
 */
export async function unmatchedLimits(api, { clusters = [], namespaces = [] }) {
  const warnings = await Promise.all(Object.entries({ cluster: clusters, namespace: namespaces }).map(async ([facet, values]) => {
    /** @type {Record<string, string>[] | null} */
    const groups = values.length ? await api.all({ from: "resource", aggregate: { group_by: [facet] } }).catch(() => null) : null;
    const names = groups?.map((group) => group[facet]);
    return values.filter((value) => names && !names.includes(value)).map((value) => {
      const meant = names?.find((name) => name?.toLowerCase() === value.toLowerCase());
      return h("p", { class: "notice warn" }, `The ${facet} ${value} matches no workload.`, meant && ` Did you mean ${meant}?`);
    });
  }));
  return warnings.flat();
}

/**
 * @param {Api} api
 * @param {Identity} identity
 */
export function limitsNotice(api, { narrow }) {
  const warnings = h("div");
  if (narrow) unmatchedLimits(api, narrow).then((found) => fill(warnings, found));
  return h("div", {}, narrow && h("p", {}, h("span", { class: "badge quiet" }, "Narrowed"), ` Your token is limited to ${describeLimits(narrow)}.`), warnings);
}
