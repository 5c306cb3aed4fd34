// Changes, events, alerts and incidents in one list, newest first. What repeats in many clusters is one entry.

import { h } from "../dom.js";
import { counted, exactTime, shortRevision, some, words } from "../format.js";
import { objectLink } from "../object/links.js";
import { momentOf } from "../place.js";
import { linkToQuery, linkToThing, linkToThisPage } from "../routes.js";
import { badge, firstFew, muted, note, toneOf, when } from "../widgets.js";

/** @import { Api } from "../api.js" */
/** @import { Child } from "../dom.js" */
/** @typedef {{time: string, clusters: string[], tone: string, sign: string, gist: string, title: Child, text: Child, leads?: boolean, reach?: number}} Entry Entries with one gist are folded. */

export const historyRows = 100;
/** The same change in two clusters, this close in time, is one rollout. */
const foldMs = 60 * 60_000;

/**
 * Leaves out the repository of two images that share it.
 * @param {Change} change
 */
function endsOf({ field, from, to }) {
  const repository = field === "image" && from && /^[^@]*:(?=[^/]*$)/.exec(from)?.[0];
  return [from, to].map((end) => (repository && to?.startsWith(repository) ? end?.slice(repository.length) : end && shortRevision(end)));
}

/**
 * @param {Change} change
 * @param {boolean} [named] whether to say what was changed
 * @returns {Entry}
 */
export function changeEntry(change, named) {
  const { time, cluster, namespace, group, kind, name, field, subject, by, before_trouble } = change;
  const [from, to] = endsOf(change);
  // Only what came within the hour is worth pointing at.
  const leads = Boolean(before_trouble && !/[hd]/.test(before_trouble));
  const object = named && kind && name && (field === "deleted" ? [muted(kind, " "), name] : objectLink({ kind, group, name, cluster, namespace }));
  return {
    time, clusters: [cluster ?? ""], tone: field === "status" ? toneOf(to?.split(/\W/)[0] ?? "") : "busy", sign: "Δ", leads, gist: JSON.stringify([named && name, field, subject, from, to]),
    title: [h("span", {}, object, object && ": "), field !== "spec" && h("strong", {}, words(field), " "), subject],
    text: [from && h("code", {}, from), (from || to) && " → ", to && h("code", {}, to), by && muted(" by ", by), " ", leads && h("mark", {}, `${before_trouble} before the trouble`)],
  };
}

/**
 * @param {ClusterEvent} event
 * @returns {Entry}
 */
function eventEntry({ time, cluster, type, reason, count, message }) {
  // Pods' names and addresses differ from one cluster to the next.
  const gist = reason + message?.replace(/\S*\d\S*/g, "");
  return { time, clusters: [cluster ?? ""], tone: toneOf(type ?? ""), sign: type === "Warning" ? "!" : "·", gist, title: [h("strong", {}, reason), count > 1 && ` ×${count}`], text: message };
}

/**
 * @param {Alert} alert
 * @returns {Entry}
 */
export function alertEntry({ since, cluster, namespace, name, severity, silenced, workload, summary }) {
  const on = workload && h("a", { href: linkToThing({ root: "resource", id: workload, cluster, namespace }) }, workload);
  return {
    time: since, clusters: [cluster], tone: toneOf(severity ?? "warning"), sign: "!", gist: JSON.stringify([name, workload]),
    title: ["Alert ", h("strong", {}, name), " ", severity && badge(severity), " ", silenced && badge("silenced"), on && " on ", on], text: summary,
  };
}

/**
 * @param {Problem} incident
 * @returns {Entry}
 */
export function incidentEntry({ id, started = "", cause, subject, status, duration, evidence, reach, instances }) {
  return {
    time: started, clusters: [...new Set(instances.map((one) => one.cluster))], reach: reach?.clusters, tone: "bad", sign: "✕", gist: id,
    title: ["Incident ", h("a", { href: linkToThing({ root: "incident", id }) }, h("strong", {}, cause), " ", subject), " ", badge(status === "open" ? "ongoing" : status), duration && muted(" ", duration)],
    text: evidence,
  };
}

/** @param {Entry[]} entries */
function folded(entries) {
  /** @type {Entry[]} */
  const kept = [];
  const ordered = entries.toSorted((a, b) => Number(b.leads ?? 0) - Number(a.leads ?? 0) || Date.parse(b.time) - Date.parse(a.time));
  for (const entry of ordered) {
    const same = kept.find((one) => one.gist === entry.gist && Math.abs(Date.parse(one.time) - Date.parse(entry.time)) < foldMs &&
      (one.time === entry.time || !one.clusters.includes(entry.clusters[0])));
    if (same) same.clusters = [...new Set([...same.clusters, ...entry.clusters])];
    else kept.push({ ...entry });
  }
  return kept;
}

/**
 * @param {Entry} entry
 * @param {boolean} cut whether rows were left unread, which may be the same thing in further clusters
 */
function entryItem({ time, clusters, reach, tone, sign, title, text }, cut) {
  const count = Math.max(reach ?? 0, clusters.length);
  const where = (count > 2 ? counted(count, "cluster") : some(clusters, count)) + (cut && !reach ? " at least" : "");
  // A report follows what it tells of, within a minute or so.
  const then = momentOf(Math.min(Date.parse(time) + 90_000, Date.now()));
  return h("li", {},
    h("a", { href: linkToThisPage({ at: then }), "aria-label": "Show this page as it was just after " + exactTime(time) }, when(time)),
    h("span", { class: "dot " + tone, "aria-hidden": "true" }, sign),
    h("div", {}, title, h("span", { class: "muted", title: clusters.join(", ") }, " in ", where), h("div", {}, text)));
}

/**
 * @param {Entry[]} entries
 * @param {number} few how many to show at first
 * @param {boolean} cut
 */
export function entryList(entries, few, cut) {
  return firstFew("timeline", folded(entries.filter(({ time }) => time)), few, (shown) => h("ol", { class: "timeline" }, shown.map((entry) => entryItem(entry, cut))));
}

/**
 * Reads one root for a timeline, with a note if that is not all of it.
 * @template Row
 * @param {Api} api
 * @param {string} from
 * @param {JsonObject} clauses
 */
export async function readHistory(api, from, clauses) {
  const request = { from, limit: historyRows, ...clauses };
  /** @type {Reply<Row> | null} */
  const reply = await api.queryIfAllowed(request);
  const cut = reply?.next_cursor && note(`Only the newest ${reply.rows.length} are here, of `, h("a", { href: linkToQuery(request) }, counted(reply.total, from)), ".");
  return { rows: reply?.rows ?? [], hints: reply?.hints ?? [], cut: Boolean(cut), caveat: reply ? cut : note(`Your credential may not read ${from}s.`) };
}

/**
 * The timeline of one service or object.
 * @param {Api} api
 * @param {{change: JsonObject, event: JsonObject}} where
 * @param {Change[]} leading the changes that came before its trouble
 */
export async function timelineOf(api, where, leading = []) {
  const [changes, events] = await Promise.all([readHistory(api, "change", { where: where.change }), readHistory(api, "event", { where: where.event })]);
  const entries = [...events.rows.map(eventEntry), ...[...leading, ...changes.rows].map((change) => changeEntry(change))];
  return [entries.length ? entryList(entries, 8, changes.cut || events.cut) : note("No change or event is recorded."), changes.caveat, events.caveat];
}
