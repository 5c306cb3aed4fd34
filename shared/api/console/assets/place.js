// The place in view: where, whose and when. It is in the address, every link carries it on, and every call is made for it.

/** @typedef {{cluster?: string, namespace?: string, environment?: string, owner?: string, at?: string}} Place */

const everything = /** @type {const} */ (["cluster", "namespace", "environment", "owner", "at"]);

/**
 * The parts of a place that each page keeps to. A link drops the others, so no address names a place that its page ignores.
 * @type {Map<string, readonly (keyof Place)[]>}
 */
const partsByPage = new Map(/** @type {[string, readonly (keyof Place)[]][]} */ ([
  ["", ["cluster", "environment", "owner", "at"]],
  ["service", everything],
  ["fetch", ["cluster", "namespace", "environment", "at"]],
  ["timeline", ["cluster", "namespace", "environment", "at"]],
  ["planning", ["cluster", "environment", "at"]],
  ["clusters", ["at"]],
  ["query", ["at"]],
]));

/** Clears all of a place but its moment. */
export const everywhere = { cluster: undefined, namespace: undefined, environment: undefined, owner: undefined };

/** @param {string} page */
export function hasPast(page) {
  return partsByPage.has(page);
}

/**
 * @param {string} page
 * @param {(part: keyof Place) => string | null | undefined} read
 * @returns {Place}
 */
export function placeFor(page, read) {
  return Object.fromEntries((partsByPage.get(page) ?? []).flatMap((part) => (read(part) ? [[part, read(part)]] : [])));
}

/**
 * A place as the arguments of a fetch, or the terms of a query.
 * @param {Place} place
 */
export function whereOf({ cluster, namespace, environment }) {
  return { cluster, namespace, environment };
}

/** @param {Place} place */
export function nameOfPlace({ cluster, namespace, environment, owner }) {
  return [environment !== cluster && environment, cluster, namespace, owner && "owner " + owner].filter(Boolean).join(" / ");
}

/**
 * A moment as a fixed time, so that a link means the same tomorrow. What is not understood is left for the server to refuse.
 * @param {string} at a time, or a time ago such as -2h
 */
export function fixedMoment(at) {
  const [, amount, unit] = /^-(\d{1,5})([mhd])$/.exec(at) ?? [];
  return amount ? momentOf(Date.now() - Number(amount) * ({ m: 1, h: 60, d: 1440 }[unit] ?? 0) * 60_000) : at;
}

/** @param {number} milliseconds */
export function momentOf(milliseconds) {
  return new Date(milliseconds).toISOString().replace(/\.\d+Z$/, "Z");
}
