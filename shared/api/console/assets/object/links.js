// Suspects, the path of a request, and what depends on an object.

import { ApiError, isDenied, maxLimit } from "../api.js";
import { h } from "../dom.js";
import { counted, some, words } from "../format.js";
import { linkToObject, linkToThing } from "../routes.js";
import { badge, firstFew, muted, note, section, table, when } from "../widgets.js";

/** @import { Api } from "../api.js" */

const hostKind = "Host";

/** @param {Reference} object */
export function objectLink(object) {
  return h("a", { href: linkToObject(object) }, muted(object.kind, " "), object.name);
}

/** @param {string | undefined | null} owner */
export function ownerLink(owner) {
  return owner ? h("a", { href: linkToThing({ root: "entity", id: owner.startsWith("user:") ? owner : "group:" + owner }) }, owner) : muted("not known");
}

/**
 * @param {Suspect[] | undefined} suspects
 * @param {string} [evidence] the first one's own message
 */
export function suspectsOf(suspects, evidence) {
  const item = (/** @type {Suspect} */ suspect, /** @type {number} */ rank) => h("li", {},
    badge(suspect.confidence), " ", h("strong", {}, objectLink(suspect)), muted(" in ", [suspect.cluster, suspect.namespace].filter(Boolean).join(" / ")),
    h("div", {}, suspect.why), rank === 0 && evidence && h("blockquote", {}, evidence),
    h("div", { class: "muted" }, when(suspect.time), suspect.by && " by " + suspect.by, suspect.via?.length ? `${suspect.time || suspect.by ? " · " : ""}${suspect.via.join(" → ")}` : ""));
  return suspects?.length ? section(["Suspects", muted("likeliest first")], h("ol", { class: "objects" }, suspects.map(item))) : null;
}

/**
 * A detail that is not offered to this caller is left out, and so is an object that an older collector does not send.
 * @template Answer
 * @param {Api} api
 * @param {Address} address
 * @returns {Promise<Answer | null>}
 */
function optional(api, address) {
  const isAbsent = (/** @type {unknown} */ error) => isDenied(error) || (error instanceof ApiError && (error.status === 404 || error.refusal.field === "detail"));
  return api.fetch(address).catch((error) => (isAbsent(error) ? null : Promise.reject(error)));
}

/**
 * @param {Hop} hop
 * @param {string} [cluster] which only the first hop of a path names
 * @returns {HTMLElement}
 */
function hopItem(hop, cluster = hop.cluster) {
  const isObject = hop.kind !== hostKind && hop.status !== "Missing";
  return h("li", {},
    h("div", { class: hop.broken ? "hop bad broken" : "hop" },
      hop.edge && muted(words(hop.edge), " → "), isObject ? objectLink({ ...hop, cluster }) : [muted(hop.kind, " "), hop.name], hop.port && muted(":", hop.port), " ",
      hop.status && badge(hop.status), " ", hop.reason, hop.ready && muted(` ${hop.ready} ready`),
      (hop.broken || hop.why) && h("div", {}, hop.broken && h("strong", {}, "✕ Broken here. "), hop.why)),
    (hop.next?.length || hop.next_omitted) ? h("ul", {}, (hop.next ?? []).map((next) => hopItem(next, cluster)), hop.next_omitted ? h("li", {}, muted(`and ${hop.next_omitted} more`)) : null) : null);
}

/**
 * Starts each path at the host names of its first hop, where that has any.
 * @param {Api} api
 * @param {Hop[]} paths
 * @returns {Promise<Hop[]>}
 */
async function fromHosts(api, paths) {
  const where = { cluster: paths.map((hop) => hop.cluster), name: paths.map((hop) => hop.name) };
  /** @type {Reply<ClusterObject> | null} */
  const reply = await api.queryIfAllowed({ from: "object", where, select: ["host"], limit: maxLimit });
  return paths.map((hop) => {
    const hosts = reply?.rows.find((row) => row.kind === hop.kind && row.name === hop.name && row.cluster === hop.cluster && row.namespace === hop.namespace)?.host;
    return hosts?.length ? { kind: hostKind, name: some(hosts), cluster: hop.cluster, status: null, next: [{ ...hop, edge: "reaches" }] } : hop;
  });
}

/**
 * @param {Api} api
 * @param {Address} address
 * @param {boolean} [withSuspects] for a page that has none of its own
 */
export async function pathOf(api, address, withSuspects) {
  /** @type {Trace | null} */
  const trace = await optional(api, { ...address, detail: "trace" });
  if (!trace?.paths?.length) return null;
  const paths = await fromHosts(api, trace.paths);
  const clusters = [...new Set(paths.map((hop) => hop.cluster))];
  const drawing = (/** @type {string | undefined} */ cluster) => [
    clusters.length > 1 && h("h3", {}, cluster),
    h("ul", { class: "path" }, paths.filter((hop) => hop.cluster === cluster).map((hop) => hopItem(hop))),
  ];
  return [
    withSuspects && suspectsOf(trace.suspects),
    section(["Path", clusters.length === 1 && muted("in ", clusters[0])],
      firstFew("path", clusters, 1, (shown) => shown.flatMap(drawing), "clusters"), note("Calls that are configured in Secrets or in code are not seen.")),
  ];
}

/**
 * @param {Api} api
 * @param {Address} address
 */
export async function impactOf(api, address) {
  /** @type {Impact | null} */
  const impact = await optional(api, { ...address, detail: "impact" });
  if (!impact) return null;
  const { dependents, dependents_omitted } = impact;
  const cells = (/** @type {Impact["dependents"][number]} */ one) => [
    objectLink(one), [one.cluster, muted(one.namespace && " / " + one.namespace)], one.status && badge(one.status), one.owner && ownerLink(one.owner), one.tier,
    h("span", { class: "long" }, one.via, one.hosts && h("div", { class: "muted" }, one.hosts.join(", "))),
  ];
  return section("What depends on it",
    dependents?.length ? firstFew("impact", dependents, 8, (shown) => table(["What", "Where", "Status", "Owner", "Tier", "How"], shown.map(cells), "stacks")) : h("p", {}, "Nothing that Rollcall sees."),
    note(dependents_omitted ? `${counted(dependents_omitted, "more object")} also do. ` : "", "Calls that are configured in Secrets or in code are not seen."));
}
