// Every instance of a service in one table, with what sets it apart from its environment marked.

import { h } from "../dom.js";
import { counted, roundMemory } from "../format.js";
import { linkToThing } from "../routes.js";
import { badge, firstFew, muted, note, table } from "../widgets.js";

/** @import { Api } from "../api.js" */
/** @import { Place } from "../place.js" */

const few = 12;
const select = ["environment", "images", "image_tag", "restart_count", "cpu_usage", "cpu_request", "memory_usage", "memory_request", "memory_limit", "sync_status"];
const headings = ["Cluster", "Environment", "Status", "Ready", "Restarts", "Image", "CPU used / request", "Memory used / request / limit", "Sync"];

/**
 * Tells whether an instance's value is not the commonest in its environment. In a tie the
 * healthier instance's value counts as usual, and those come last.
 * @param {Instance[]} instances
 * @param {(instance: Instance) => string} valueOf
 */
function unusual(instances, valueOf) {
  /** @type {Map<string | undefined, {counts: Map<string, number>, usual: string}>} */
  const environments = new Map();
  for (const instance of instances) {
    const value = valueOf(instance);
    const seen = environments.get(instance.environment) ?? { counts: new Map(), usual: value };
    const count = (seen.counts.get(value) ?? 0) + 1;
    seen.counts.set(value, count);
    if (count >= (seen.counts.get(seen.usual) ?? 0)) seen.usual = value;
    environments.set(instance.environment, seen);
  }
  return (/** @type {Instance} */ instance) => Boolean(instance.environment) && valueOf(instance) !== environments.get(instance.environment)?.usual;
}

/**
 * @param {Api} api
 * @param {string} id
 * @param {Place} place of which only the owner narrows the table: other clusters are there to compare with
 */
export async function instanceTable(api, id, { owner }) {
  /** @type {Reply<{instances: Instance[], instances_omitted?: number}>} */
  const { rows } = await api.query({ from: "resource", where: { id, owner }, select, expand: ["instances"], limit: 1 });
  if (rows.length === 0) return note("It has no instance now.");
  const [{ instances, instances_omitted }] = rows;

  const compared = (/** @type {(instance: Instance) => string | undefined} */ valueOf) => {
    const differs = unusual(instances, (instance) => valueOf(instance) ?? "");
    return (/** @type {Instance} */ instance) => h(differs(instance) ? "mark" : "span", {}, valueOf(instance) ?? "none");
  };
  const image = compared((one) => (one.image_tag?.length ? one.image_tag : one.images)?.join(", "));
  const [cpuRequest, memoryRequest, memoryLimit] = [compared((one) => one.cpu_request), compared((one) => one.memory_request), compared((one) => one.memory_limit)];
  const unknown = () => h("span", { class: "muted", title: "Not known" }, "?");

  const cells = (/** @type {Instance} */ one) => [
    [h("a", { href: linkToThing({ root: "resource", id, cluster: one.cluster, namespace: one.namespace }) }, one.cluster), muted(" / ", one.namespace, one.workload && " / " + one.workload)],
    one.environment, [badge(one.status), " ", one.reason, " ", one.stale && badge("stale")], one.ready, one.restart_count ?? unknown(),
    h("span", { title: one.images?.join("\n") }, image(one)),
    [one.cpu_usage ?? unknown(), " / ", cpuRequest(one)],
    [one.memory_usage ? roundMemory(one.memory_usage) : unknown(), " / ", memoryRequest(one), " / ", memoryLimit(one)],
    one.sync_status && badge(one.sync_status),
  ];
  return [
    firstFew("instances", instances, few, (shown) => table(headings, shown.map(cells))),
    note("Worst first. A ", h("mark", {}, "marked"), " value differs from the usual one in its environment.",
      instances_omitted ? ` ${counted(instances_omitted, "more instance")} are not listed.` : ""),
  ];
}
