// What expires soon, and how full the quotas and nodes are.

import { h } from "./dom.js";
import { counted, moment } from "./format.js";
import { later } from "./notices.js";
import { objectLink, ownerLink } from "./object/links.js";
import { whereOf } from "./place.js";
import { linkToQuery, linkToThing } from "./routes.js";
import { badge, firstFew, muted, note, section, table, when } from "./widgets.js";

/** @import { Api } from "./api.js" */
/** @import { Child } from "./dom.js" */
/** @import { Page, Visit } from "./shell.js" */

const soonDays = 30;
const fullPercent = 90;
const highPercent = 75;

/** @param {number | null | undefined} percent */
function meter(percent) {
  if (percent === null || percent === undefined) return muted("not known");
  const used = h("span", { class: percent >= fullPercent ? "bad" : percent >= highPercent ? "warn" : "good" });
  used.style.width = Math.min(percent, 100) + "%";
  return h("span", { class: "meter" }, h("span", { "aria-hidden": "true" }, used), `${Math.round(percent)}%`);
}

/**
 * A query's first rows as a table, with a link to the rest.
 * @template Row
 * @param {Api} api
 * @param {JsonObject} request
 * @param {string[]} headings
 * @param {(row: Row) => Child[]} cells
 * @param {string} none
 */
function listing(api, request, headings, cells, none) {
  return later(async () => {
    /** @type {Reply<Row>} */
    const { rows, total } = await api.query({ ...request, limit: 100 });
    if (total === 0) return note(none);
    return [
      firstFew(headings.join(), rows, 10, (shown) => table(headings, shown.map(cells), "stacks")),
      total > rows.length && h("p", {}, h("a", { href: linkToQuery(request) }, "All " + counted(total, "row"))),
    ];
  });
}

/** @param {ClusterObject & Reference} object */
function objectCells(object) {
  return [objectLink(object), [object.cluster, muted(object.namespace && " / " + object.namespace)], ownerLink(object.owner)];
}

/**
 * @param {Visit} visit
 * @returns {Promise<Page>}
 */
export async function planningPage({ api, place }) {
  const where = whereOf(place);
  const expiring = { from: "object", where: { ...where, expires_at: { lt: `+${soonDays}d` } }, select: ["group", "owner", "expires_at", "host"], order_by: "expires_at" };
  const expiryCells = (/** @type {ClusterObject & Reference} */ object) => [
    [when(object.expires_at), " ", Date.parse(object.expires_at ?? "") <= moment() && badge("expired")], ...objectCells(object), h("span", { class: "wraps" }, [object.host].flat().join(" ")),
  ];
  const quotas = { from: "object", where: { ...where, quota_used: { gte: highPercent } }, select: ["owner", "quota_used"], order_by: "quota_used desc" };
  const nodes = { from: "node", where, select: ["cpu_requested_percent", "memory_requested_percent", "pods", "drain_blockers"], order_by: "memory_requested_percent desc" };
  const nodeCells = (/** @type {ClusterNode} */ node) => [
    h("a", { href: linkToThing({ root: "node", id: node.name, cluster: node.cluster }) }, node.name), node.cluster, badge(node.status),
    meter(node.cpu_requested_percent), meter(node.memory_requested_percent), node.pods, h("span", { class: "wraps" }, [node.drain_blockers].flat().join(", ")),
  ];
  return {
    title: "Planning",
    content: [
      h("h1", {}, "Planning"),
      section(["Expiring", muted(`within ${soonDays} days`)], listing(api, expiring, ["Expires", "What", "Where", "Owner", "Hosts"], expiryCells, "Nothing, in the clusters that answered.")),
      section(["Nodes", muted("fullest in memory first")],
        listing(api, nodes, ["Node", "Cluster", "Status", "CPU requested", "Memory requested", "Pods", "Blocks a drain"], nodeCells, "No node was read.")),
      section(["Quotas", muted(`at least ${highPercent}% used`)],
        listing(api, quotas, ["Used", "Quota", "Where", "Owner"], (/** @type {ClusterObject & Reference} */ quota) => [meter(quota.quota_used), ...objectCells(quota)], "None, in the clusters that answered.")),
    ],
  };
}
