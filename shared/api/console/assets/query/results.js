// A query's rows as a table, with a line for each instance of a merged row.

import { fill, h } from "../dom.js";
import { counted } from "../format.js";
import { form, hintsOf } from "../notices.js";
import { currentPosition } from "../position.js";
import { linkToThing } from "../routes.js";
import { isObject, keysOf, show } from "../value.js";
import { muted, rawJson, section, table } from "../widgets.js";

/** @import { Api } from "../api.js" */

/** Rows of these roots have a name that fetch takes, where they show no id. */
const fetchedByName = ["cluster", "node", "gitops", "helm_release", "connected", "repository", "object"];
/** A row of these roots has instances, and those are what an aggregate counts. */
const countsInstances = ["resource", "problem", "incident"];

/** @typedef {{by: string, linkOf: (order: string) => string, sortable: string[]}} Ordering */

/**
 * @param {JsonObject} row
 * @returns {JsonObject[]}
 */
function linesOf({ instances, ...shared }) {
  if (!Array.isArray(instances) || instances.length === 0) return [shared];
  return instances.filter(isObject).map((instance, i) => (i === 0 ? { ...shared, ...instance } : instance));
}

/**
 * A heading that sorts by its column: figures and times with the highest first, and then the other way.
 * @param {string} key
 * @param {string} label
 * @param {boolean} highestFirst
 * @param {Ordering} ordering
 */
function sortingHeading(key, label, highestFirst, { by, linkOf }) {
  const [sorted, direction = "asc"] = by.toLowerCase().split(",")[0].trim().split(/\s+/);
  const now = sorted === key && (direction === "desc" ? "descending" : "ascending");
  const descend = now ? now === "ascending" : highestFirst;
  return h("th", { scope: "col", "aria-sort": now }, h("a", { href: linkOf(key + (descend ? " desc" : "")) }, label, now && (now === "descending" ? " ↓" : " ↑")));
}

/**
 * @param {string} root
 * @param {JsonObject[]} rows
 * @param {Ordering} ordering
 */
function rowTable(root, rows, ordering) {
  const lines = rows.flatMap(linesOf);
  const keys = [...new Set(lines.flatMap(keysOf))];
  const naming = keys.includes("id") || !fetchedByName.includes(root) ? "id" : "name";
  const merged = rows.some((row) => "instances" in row);
  const text = (/** @type {Json} */ value) => (typeof value === "string" && !merged && root !== "cluster" ? value : undefined);
  const cell = (/** @type {JsonObject} */ line, /** @type {string} */ key) => {
    const value = line[key];
    if (key !== naming || typeof value !== "string") return show(value, key);
    // Connected objects of several kinds often share a name.
    const id = ["connected", "object"].includes(root) && key === "name" && line.kind ? `${String(line.kind).toLowerCase()}/${value}` : value;
    return h("a", { href: linkToThing({ root, id, cluster: text(line.cluster), namespace: text(line.namespace) }) }, value);
  };
  const heading = (/** @type {string} */ key) => {
    const label = key === "count" && countsInstances.includes(root) ? "count of instances" : key;
    const isFigure = lines.some((line) => /^\d/.test(String(line[key])));
    return key === "count" || ordering.sortable.includes(key) ? sortingHeading(key, label, isFigure, ordering) : label;
  };
  return table(keys.map(heading), lines.map((line) => keys.map((key) => cell(line, key))));
}

/**
 * @param {Api} api
 * @param {JsonObject | string} request
 * @param {string} root
 * @param {Ordering} ordering
 */
export async function resultsOf(api, request, root, ordering) {
  const { unfolded } = currentPosition();
  const holder = h("div", { tabindex: -1 });
  /** @type {JsonObject[]} */
  const rows = [];

  /**
   * @param {Reply<JsonObject>} reply
   * @returns {Promise<void>}
   */
  async function add(reply) {
    rows.push(...reply.rows);
    const addNext = async () => add(await api.query({ ...(typeof request === "string" ? JSON.parse(request) : request), cursor: reply.next_cursor }));
    if (reply.next_cursor && unfolded.has("rows " + rows.length)) return addNext();
    const readOn = async () => {
      unfolded.add("rows " + rows.length);
      await addNext();
      holder.focus({ preventScroll: true });
    };
    fill(holder, section(["Result", muted(rows.length < reply.total && `${rows.length} of `, counted(reply.total, "row"))],
      hintsOf(reply.hints), rows.length > 0 && rowTable(root, rows, ordering),
      reply.next_cursor && form({}, readOn, h("p", {}, h("button", {}, "Show more"))),
      rawJson("The query as JSON", typeof request === "string" ? JSON.parse(request) : request), rawJson("What an agent gets", reply)));
  }
  await add(await api.query(request));
  return holder;
}
