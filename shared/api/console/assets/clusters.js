// The clusters, and how fresh each one's report is.

import { h } from "./dom.js";
import { linkTo, linkToQuery } from "./routes.js";
import { badge, muted, note, table, when } from "./widgets.js";

/** @import { Page, Visit } from "./shell.js" */

/** @param {Cluster} cluster */
function clusterRow({ name, status, environment, version, as_of, cause, workloads, degraded, nodes, gaps, dump, metrics }) {
  const unread = [cause, ...(gaps ?? []), metrics === false && !dump && "Usage: no metrics API"].filter(Boolean);
  return [
    h("a", { href: linkTo("", { cluster: name }) }, name), badge(dump && status === "fresh" ? "dump" : status), when(as_of) ?? muted("never"),
    environment, version, workloads,
    degraded ? h("a", { class: "badge bad", href: linkToQuery({ from: "resource", where: { cluster: name, status: "Degraded" } }) }, degraded) : degraded,
    nodes, unread.length > 0 && h("ul", { class: "plain long" }, unread.map((line) => h("li", {}, line))),
  ];
}

/**
 * @param {Visit} visit
 * @returns {Promise<Page>}
 */
export async function clustersPage({ api }) {
  const headings = ["Cluster", "Status", "Last report", "Environment", "Version", "Workloads", "Degraded", "Nodes", "Not read"];
  /** @type {Cluster[]} */
  const clusters = await api.all({ from: "cluster", select: ["dump", "metrics"], order_by: "status, name" });
  const list = clusters.length ? table(headings, clusters.map(clusterRow), "stacks") : note("No cluster has reported, or none that you may see.");
  const legend = note("A cluster is stale after five silent minutes, and its last report is still shown. A missing one is expected, but was never read. A dump never turns stale.");
  return { title: "Clusters", content: [h("h1", {}, "Clusters"), h("section", { class: "card" }, list), legend] };
}
