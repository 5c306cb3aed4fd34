// Incidents, changes and alerts across the fleet. Choosing a moment takes every page back to it.

import { h } from "../dom.js";
import { exactTime, moment } from "../format.js";
import { hintsOf } from "../notices.js";
import { momentOf, whereOf } from "../place.js";
import { linkTo, linkToThing, linkToThisPage } from "../routes.js";
import { firstFew, muted, note, section } from "../widgets.js";
import { alertEntry, changeEntry, entryList, historyRows, incidentEntry, readHistory } from "./entries.js";

/** @import { Page, Visit } from "../shell.js" */
/** @typedef {{start: number, end: number}} Period */

const hoursOf = new Map([["1h", 1], ["6h", 6], ["24h", 24], ["7d", 168]]);
const ticks = 6;

/**
 * A bar from one time to another, or a tick where they are the same.
 * @param {Period} period
 * @param {string} style
 * @param {string} from
 * @param {string} [to] the period's end, if it is left out
 */
function bar({ start, end }, style, from, to) {
  const share = (/** @type {number} */ time) => Math.min(Math.max((time - start) / (end - start), 0), 1);
  const element = h("span", { class: style });
  element.style.left = 100 * share(Date.parse(from)) + "%";
  element.style.right = 100 * (1 - share(to ? Date.parse(to) : end)) + "%";
  return element;
}

/**
 * @param {Period} period
 * @param {Problem[]} incidents
 * @param {Change[]} changes
 * @param {Alert[]} alerts
 */
function chart(period, incidents, changes, alerts) {
  const lane = (/** @type {import("../dom.js").Child} */ label, /** @type {HTMLElement[]} */ bars) => h("li", {}, h("div", {}, label), h("div", { class: "lane", "aria-hidden": "true" }, bars));
  const incidentLane = (/** @type {Problem} */ { id, cause, subject, started = "", ended }) =>
    lane(h("a", { href: linkToThing({ root: "incident", id }), title: `${cause}: ${subject}` }, subject, muted(" ", ended ? "resolved" : "ongoing")), [bar(period, ended ? "warn" : "bad", started, ended)]);
  const moments = Array.from({ length: ticks }, (_, i) => momentOf(period.start + (i * (period.end - period.start)) / ticks));
  const label = (/** @type {string} */ at) => (period.end - period.start > 86_400_000 ? at.slice(5, 10) : at.slice(11, 16));
  const axis = h("li", {}, muted("The fleet as it was at (UTC)"),
    h("div", { class: "axis" }, moments.map((at) => h("a", { href: linkTo("", { at }), "aria-label": "Show the fleet as it was at " + exactTime(at) }, label(at)))));
  return firstFew("lanes", incidents, 10, (shown) => h("ul", { class: "lanes" }, axis,
    lane(changes.length < historyRows ? "Changes" : `The newest ${changes.length} changes`, changes.map(({ time }) => bar(period, "busy", time, time))), alerts.length > 0 && lane("Alerts", alerts.map(({ since }) => bar(period, "warn", since, since))),
    shown.map(incidentLane)), "incidents");
}

/**
 * @param {Visit} visit
 * @returns {Promise<Page>}
 */
export async function timelinePage({ api, parameters, place }) {
  const range = hoursOf.has(parameters.get("range") ?? "") ? parameters.get("range") ?? "" : "6h";
  const period = { start: moment() - (hoursOf.get(range) ?? 0) * 3_600_000, end: moment() };
  const [where, since] = [whereOf(place), { gte: momentOf(period.start) }];
  const [incidents, changes, alerts] = await Promise.all([
    readHistory(api, "incident", { where: { ...where, any_of: [{ status: "open" }, { ended: since }] }, select: ["evidence"] }),
    // An incident tells of the changes of status that matter, and autoscalers' steps would bury the rest.
    readHistory(api, "change", { where: { ...where, time: since, field: { ne: "status" }, automatic: false }, select: ["kind", "group", "by"] }),
    readHistory(api, "alert", { where, order_by: "since desc" }),
  ]);
  const entries = [...incidents.rows.map(incidentEntry), ...changes.rows.map((change) => changeEntry(change, true)), ...alerts.rows.map(alertEntry)];
  const ranges = [...hoursOf.keys()].map((name) => h("a", { href: linkToThisPage({ range: name }), "aria-current": name === range && "page" }, name));
  return {
    title: "Timeline",
    content: [
      h("div", { class: "heading" }, h("h1", {}, "Timeline"), h("nav", { "aria-label": "How far back" }, ranges)),
      section("Over time", chart(period, incidents.rows, changes.rows, alerts.rows), hintsOf(changes.hints.filter(({ code }) => code === "history_starts"))),
      section(["What happened", muted("newest first; choose a time to go back to it")],
        entries.length ? entryList(entries, 30, changes.cut || alerts.cut) : note("Nothing is recorded for this time."), incidents.caveat, changes.caveat, alerts.caveat),
    ],
  };
}
