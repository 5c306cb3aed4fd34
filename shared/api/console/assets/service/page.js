// One service: its health bundle, with every instance and the timeline read beside it.

import { h } from "../dom.js";
import { words } from "../format.js";
import { later } from "../notices.js";
import { proposalTable } from "../proposals.js";
import { linkToQuery, linkToThing } from "../routes.js";
import { placeOf } from "../thing.js";
import { badge, muted, note, rawJson, section, toneOf } from "../widgets.js";
import { causeOf, deliveryOf, driftOf, ownerOf } from "./bundle.js";
import { instanceTable } from "./instances.js";
import { listMarks, marksOf } from "./marks.js";
import { timelineOf } from "./timeline.js";
import { usageOf } from "./usage.js";

/** @import { Api } from "../api.js" */
/** @import { Page, Visit } from "../shell.js" */

/**
 * @param {Api} api
 * @param {string} id
 */
async function openProposals(api, id) {
  /** @type {Reply<ProposalRow>} */
  const { rows } = await api.query({ from: "proposal", where: { workload: id, status: ["open", "partly_applied"] } });
  return rows.length > 0 && section("Open proposals", proposalTable(rows));
}

/** @param {Bundle} bundle */
function leftOut({ more = {} }) {
  const links = Object.entries(more).map(([name, call]) => [" ", h("a", { href: "from" in call ? linkToQuery(call) : linkToThing(/** @type {Address} */ (call)) }, words(name))]);
  return links.length > 0 && note("The bundle had no room for all of:", ...links);
}

/**
 * @param {Visit} visit
 * @returns {Promise<Page>}
 */
export async function servicePage(visit) {
  const { api } = visit;
  const place = placeOf(visit.parameters);
  /** @type {Bundle} */
  const bundle = await api.fetch({ root: "resource", id: visit.id, detail: "health", ...place });
  const { id, identity, focus } = bundle;
  // A mark or a row number means something else to a colleague, so the address gets the real id and place.
  if (bundle.resolved) {
    const mark = (await listMarks(api)).find(({ name }) => "@" + name === bundle.resolved?.from.toLowerCase());
    place.cluster ??= mark?.cluster;
    place.namespace ??= mark?.namespace;
    history.replaceState(null, "", linkToThing({ root: "resource", id, ...place }));
  }
  const narrowed = Object.values(place).filter(Boolean).join(" / ");
  const inFocus = () => muted(`in ${focus.cluster} / ${focus.namespace}`);
  const detail = (/** @type {string} */ name) => h("a", { href: linkToThing({ root: "resource", id, detail: name, ...place }) }, name);

  return {
    title: identity.name,
    content: [
      h("div", { class: "heading" },
        h("h1", {}, identity.name, muted(identity.kind), badge(bundle.status)),
        h("nav", { "aria-label": "Detail" }, ["spec", "drift", "logs"].map(detail))),
      narrowed && note(`This is about ${narrowed} only. `, h("a", { href: linkToThing({ root: "resource", id }) }, "Show it everywhere")),
      h("p", { class: "notice summary " + toneOf(bundle.status) }, bundle.summary),
      h("div", { class: "columns" }, section("Cause", causeOf(bundle)), section("Owner and runbook", ownerOf(bundle), later(() => marksOf(visit, id, place)))),
      later(() => openProposals(api, id)),
      section("Clusters side by side", later(() => instanceTable(api, id))),
      h("div", { class: "columns" },
        h("div", {}, section("Timeline", later(() => timelineOf(api, bundle, place))), section(["Delivery", inFocus()], deliveryOf(bundle))),
        h("div", {}, section(["Usage against requests", inFocus()], usageOf(bundle.right_sizing)), section("Drift", driftOf(bundle)))),
      leftOut(bundle),
      rawJson("What an agent gets", bundle),
    ],
  };
}
