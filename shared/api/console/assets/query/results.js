// A query's rows as a table, with a line for each instance of a merged row.

import { fill, h } from "../dom.js";
import { counted } from "../format.js";
import { form, hintsOf } from "../notices.js";
import { linkToThing } from "../routes.js";
import { isObject, keysOf, show } from "../value.js";
import { muted, rawJson, section, table } from "../widgets.js";

/** @import { Api } from "../api.js" */

/** Rows of these roots have a name that fetch takes, where they show no id. */
const fetchedByName = ["cluster", "node", "gitops", "helm_release", "connected", "repository"];

/**
 * @param {JsonObject} row
 * @returns {JsonObject[]}
 */
function linesOf({ instances, ...shared }) {
  if (!Array.isArray(instances) || instances.length === 0) return [shared];
  return instances.filter(isObject).map((instance, i) => (i === 0 ? { ...shared, ...instance } : instance));
}

/**
 * @param {string} root
 * @param {JsonObject[]} rows
 */
function rowTable(root, rows) {
  const lines = rows.flatMap(linesOf);
  const keys = [...new Set(lines.flatMap(keysOf))];
  const naming = keys.includes("id") || !fetchedByName.includes(root) ? "id" : "name";
  const merged = rows.some((row) => "instances" in row);
  const text = (/** @type {Json} */ value) => (typeof value === "string" && !merged && root !== "cluster" ? value : undefined);
  const cell = (/** @type {JsonObject} */ line, /** @type {string} */ key) => {
    const value = line[key];
    if (key !== naming || typeof value !== "string") return show(value, key);
    // Connected objects of several kinds often share a name.
    const id = root === "connected" && key === "name" && line.kind ? `${String(line.kind).toLowerCase()}/${value}` : value;
    return h("a", { href: linkToThing({ root, id, cluster: text(line.cluster), namespace: text(line.namespace) }) }, value);
  };
  return table(keys, lines.map((line) => keys.map((key) => cell(line, key))));
}

/**
 * @param {Api} api
 * @param {JsonObject | string} request
 * @param {string} root
 */
export async function resultsOf(api, request, root) {
  const holder = h("div", { tabindex: -1 });
  /** @type {JsonObject[]} */
  const rows = [];

  /** @param {Reply<JsonObject>} reply */
  function add(reply) {
    rows.push(...reply.rows);
    const readOn = async () => {
      add(await api.query({ ...(typeof request === "string" ? JSON.parse(request) : request), cursor: reply.next_cursor }));
      holder.focus({ preventScroll: true });
    };
    fill(holder, section(["Result", muted(rows.length < reply.total && `${rows.length} of `, counted(reply.total, "row"))],
      hintsOf(reply.hints), rows.length > 0 && rowTable(root, rows),
      reply.next_cursor && form({}, readOn, h("p", {}, h("button", {}, "Show more"))),
      rawJson("The query as JSON", typeof request === "string" ? JSON.parse(request) : request), rawJson("What an agent gets", reply)));
  }
  add(await api.query(request));
  return holder;
}
