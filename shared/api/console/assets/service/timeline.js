// A service's changes and events in one list, newest first.

import { isDenied } from "../api.js";
import { h } from "../dom.js";
import { shortRevision, words } from "../format.js";
import { linkToQuery } from "../routes.js";
import { firstFew, muted, note, toneOf, when } from "../widgets.js";

/** @import { Api } from "../api.js" */
/** @import { Child } from "../dom.js" */
/** @typedef {{time: string, cluster?: string, tone: string, title: Child, text: Child}} Entry */

const few = 8;
const limit = 100;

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
 * @param {Bundle} bundle
 * @returns {Entry}
 */
function changeEntry(change, { changes, focus }) {
  const { time, cluster, field, subject } = change;
  const [from, to] = endsOf(change);
  // The bundle names a change's place, as cluster[/namespace], unless it is the focus.
  const here = (/** @type {string} */ place) => `${cluster}/${change.namespace}/${change.name}/`.startsWith(place + "/");
  const same = (/** @type {Change} */ one) => one.time === time && one.field === field && one.subject === subject && one.to === change.to;
  const lead = changes?.find((one) => same(one) && here(one.in ?? `${focus.cluster}/${focus.namespace}`))?.before_trouble;
  // Only what came within the hour is worth pointing at.
  const suspect = lead && !/[hd]/.test(lead);
  return {
    time, cluster, tone: field === "status" ? toneOf(to?.split(/\W/)[0] ?? "") : "busy", title: [h("strong", {}, words(field)), " ", subject],
    text: [from && h("code", {}, from), (from || to) && " → ", to && h("code", {}, to), " ", suspect && h("mark", {}, `${lead} before the trouble`)],
  };
}

/**
 * @param {ClusterEvent} event
 * @returns {Entry}
 */
function eventEntry({ time, cluster, type, reason, count, message }) {
  return { time, cluster, tone: toneOf(type ?? ""), title: [h("strong", {}, reason), count > 1 && ` ×${count}`], text: message };
}

/** @param {Entry} entry */
function entryItem({ time, cluster, tone, title, text }) {
  return h("li", {}, muted(when(time)), h("span", { class: "dot " + tone }), h("div", {}, title, muted(" in ", cluster), h("div", {}, text)));
}

/**
 * @param {Api} api
 * @param {Bundle} bundle
 * @param {JsonObject} place
 */
export async function timelineOf(api, bundle, place) {
  const { name: service, kind } = bundle.identity;
  const requests = [{ from: "change", where: { service, kind, ...place }, limit }, { from: "event", where: { service, ...place }, limit }];
  const replies = await Promise.all(requests.map((request) => api.query(request).catch((error) => (isDenied(error) ? null : Promise.reject(error)))));
  const [changes, events] = /** @type {[Reply<Change> | null, Reply<ClusterEvent> | null]} */ (replies);
  const entries = [...(events?.rows ?? []).map(eventEntry), ...(changes?.rows ?? []).map((change) => changeEntry(change, bundle))];
  entries.sort((a, b) => Date.parse(b.time) - Date.parse(a.time));

  const caveats = requests.map((request, i) => {
    const reply = replies[i];
    if (!reply) return note(`Your credential may not read ${request.from}s.`);
    return reply.next_cursor ? note(`Only the newest ${reply.rows.length} are here, of `, h("a", { href: linkToQuery(request) }, `${reply.total} ${request.from}s`), ".") : null;
  });
  const list = entries.length ? firstFew(entries, few, (shown) => h("ol", { class: "timeline" }, shown.map(entryItem))) : note("No change or event is recorded.");
  return [list, ...caveats];
}
