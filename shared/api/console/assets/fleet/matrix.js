// The grid's data. A fleet has too many cells to read them all, so one small aggregate gives every
// service's statuses, and cells are read only for the rows in view that it leaves in doubt.

import { isDenied, maxLimit } from "../api.js";
import { worstFirst } from "../widgets.js";

/** @import { Api } from "../api.js" */
/** @typedef {{cluster?: string, clusters?: string, environment?: string, owner?: string}} Scope `cluster` is a whole name, and `clusters` a part of one. */
/** @typedef {{name: string, environment?: string, missing: boolean, stale: boolean, troubled: boolean, gaps: string[]}} Column */
/** @typedef {{status: string, reason?: string}} Cell The worst of a service's instances in a cluster. */
/** @typedef {{cluster: string, service?: string, kind: string, subject: string, cause: string}} Risk */
/**
 * @typedef {object} Row
 * @property {string} id
 * @property {Map<string, number>} clustersIn how many clusters have it in each status
 * @property {boolean} troubled
 * @property {Map<string, string>} risks by cluster, the cause of a problem that it has there, whatever its own status
 * @property {Map<string, Cell>} [cells] by cluster, once they are known
 * @property {boolean} [asked]
 */

export const troubles = worstFirst.slice(0, 3);
/** More clusters than this may not fit the screen, so those in trouble go first. */
const manyClusters = () => (innerWidth < 700 ? 4 : 24);
const byName = new Intl.Collator("en", { numeric: true }).compare;

/** @param {Scope} scope */
export function termsOf({ cluster, clusters, environment, owner }) {
  return { cluster: cluster ?? (clusters ? { contains: clusters } : undefined), environment, owner };
}

/** @param {Row} row */
export function nameOf({ id }) {
  const slash = id.indexOf("/");
  return { kind: id.slice(0, slash), name: id.slice(slash + 1) };
}

/**
 * @param {Row} a
 * @param {Row} b
 */
function worstRowFirst(a, b) {
  const worse = troubles.map((status) => (b.clustersIn.get(status) ?? 0) - (a.clustersIn.get(status) ?? 0)).find(Boolean);
  return worse ?? (b.risks.size - a.risks.size || byName(nameOf(a).name, nameOf(b).name) || byName(a.id, b.id));
}

/**
 * The clusters that hold a match, and those that might but were not wholly read.
 * @param {{cluster: string, status: string, stale?: boolean}[]} holding
 * @param {Cluster[]} clusters
 * @param {Risk[]} risks
 * @param {Scope} scope
 * @returns {Column[]}
 */
function columnsOf(holding, clusters, risks, scope) {
  const known = new Map(clusters.map((cluster) => [cluster.name, cluster]));
  const inDoubt = clusters.filter(({ name, environment, status, gaps }) =>
    (status === "missing" || gaps?.length) && (scope.cluster ? name === scope.cluster : name.toLowerCase().includes(scope.clusters?.toLowerCase() ?? "")) &&
    (!scope.environment || !environment || environment === scope.environment));
  const stale = new Set(holding.filter((one) => one.stale).map((one) => one.cluster));
  const troubled = new Set([...holding.filter((one) => troubles.includes(one.status)), ...risks].map((one) => one.cluster));
  const names = new Set([...holding.map((one) => one.cluster), ...inDoubt.map((one) => one.name)]);
  const columns = [...names].map((name) => {
    const { environment, status, gaps } = known.get(name) ?? {};
    return { name, environment, missing: status === "missing", stale: stale.has(name), troubled: troubled.has(name), gaps: gaps ?? [] };
  });
  const urgency = (/** @type {Column} */ column) => Number(columns.length > manyClusters() && (column.troubled || column.missing || column.stale));
  return columns.sort((a, b) => urgency(b) - urgency(a) || byName(a.environment ?? "", b.environment ?? "") || byName(a.name, b.name));
}

/**
 * @param {{id: string, status: string, count_distinct: number}[]} groups
 * @param {string[]} clusters those that hold any match
 * @param {Risk[]} risks
 */
function rowsOf(groups, clusters, risks) {
  /** @type {Map<string, Row>} */
  const rows = new Map();
  for (const { id, status, count_distinct } of groups) {
    const row = rows.get(id) ?? { id, clustersIn: new Map(), troubled: false, risks: new Map() };
    row.clustersIn.set(status, count_distinct);
    row.troubled ||= troubles.includes(status);
    rows.set(id, row);
  }
  const healthyEverywhere = new Map(clusters.map((cluster) => [cluster, { status: "Healthy" }]));
  // A Service that selects no pod has lost its link to the workload, and only its name is left.
  const risksByName = Map.groupBy(risks, ({ service, subject }) => service ?? /^service\/(.*)/.exec(subject)?.[1]);
  for (const row of rows.values()) {
    const { kind, name } = nameOf(row);
    const own = risksByName.get(name)?.filter((risk) => !risk.service || risk.kind.toLowerCase() === kind) ?? [];
    row.risks = new Map(own.map(({ cluster, cause }) => [cluster, cause]));
    row.troubled ||= own.length > 0;
    if (row.clustersIn.size === 1 && row.clustersIn.get("Healthy") === healthyEverywhere.size) row.cells = healthyEverywhere;
  }
  return [...rows.values()].sort(worstRowFirst);
}

/**
 * @param {Problem[]} problems
 * @returns {Risk[]}
 */
function risksOf(problems) {
  return problems.flatMap(({ subject, cause, instances }) => instances.map(({ cluster, service, kind = "" }) => ({ subject, cause, cluster, service, kind })));
}

/**
 * @param {Api} api
 * @param {Scope} scope
 */
export async function loadMatrix(api, scope) {
  const where = termsOf(scope);
  const ifAllowed = (/** @type {JsonObject} */ request) => api.all(request).catch((error) => (isDenied(error) ? [] : Promise.reject(error)));
  /** @type {[Parameters<typeof rowsOf>[0], Parameters<typeof columnsOf>[0], Cluster[], Risk[]]} */
  const [groups, holding, clusters, risks] = await Promise.all([
    // In the order of ids, a push between two pages cannot move a service past the cursor.
    api.all({ from: "resource", where, aggregate: { op: "count_distinct", field: "cluster", group_by: ["id", "status"] }, order_by: "id, status" }),
    api.all({ from: "resource", where, aggregate: { group_by: ["cluster", "status", "stale"] }, order_by: "cluster, status" }),
    ifAllowed({ from: "cluster" }),
    ifAllowed({ from: "problem", where, select: ["service", "kind"], expand: ["instances"] }).then(risksOf),
  ]);
  return new Matrix(api, where, rowsOf(groups, holding.map((one) => one.cluster), risks), columnsOf(holding, clusters, risks, scope));
}

export class Matrix {
  /**
   * @param {Api} api
   * @param {JsonObject} where
   * @param {Row[]} rows
   * @param {Column[]} columns
   */
  constructor(api, where, rows, columns) {
    this.api = api;
    this.where = where;
    this.rows = rows;
    this.columns = columns;
  }

  /**
   * Reads the cells that these rows still lack, in batches that each fit one reply.
   * @param {Row[]} rows
   */
  async readCells(rows) {
    /** @type {Row[][]} */
    const batches = [];
    let room = 0;
    for (const row of rows.filter(({ cells, asked }) => !cells && !asked)) {
      const size = [...row.clustersIn.values()].reduce((sum, count) => sum + count);
      if (size > room) {
        batches.push([]);
        room = maxLimit;
      }
      batches[batches.length - 1].push(row);
      room -= size;
    }
    await Promise.all(batches.map((batch) => this.#readBatch(batch)));
  }

  /** @param {Row[]} batch */
  async #readBatch(batch) {
    for (const row of batch) row.asked = true;
    try {
      /** @type {(Cell & {id: string, cluster: string})[]} */
      const groups = await this.api.all({
        from: "resource", where: { ...this.where, id: batch.map((row) => row.id) },
        aggregate: { group_by: ["id", "cluster", "status", "reason"] }, order_by: "id, cluster",
      });
      const worstLast = groups.sort((a, b) => worstFirst.indexOf(b.status) - worstFirst.indexOf(a.status));
      for (const row of batch) row.cells = new Map(worstLast.filter(({ id }) => id === row.id).map((cell) => [cell.cluster, cell]));
    } finally {
      for (const row of batch) row.asked = false;
    }
  }
}
