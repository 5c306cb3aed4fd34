// One service: its suspects and health bundle, with its path, every instance and the timeline read beside them.

import { h } from "../dom.js";
import { words } from "../format.js";
import { silenceOf } from "../freshness.js";
import { marksOf } from "../marks.js";
import { later } from "../notices.js";
import { impactOf, pathOf, suspectsOf } from "../object/links.js";
import { problemsOf } from "../object/problem.js";
import { whereOf } from "../place.js";
import { proposalTable } from "../proposals.js";
import { linkToThing } from "../routes.js";
import { timelineOf } from "../timeline/entries.js";
import { badge, muted, note, rawJson, section, toneOf } from "../widgets.js";
import { causeOf, deliveryOf, driftOf, linkToRest, ownerOf } from "./bundle.js";
import { instanceTable } from "./instances.js";
import { readService } from "./narrow.js";
import { usageOf } from "./usage.js";

/** @import { Api } from "../api.js" */
/** @import { Page, Visit } from "../shell.js" */

/**
 * @param {Api} api
 * @param {string} id
 */
async function openProposals(api, id) {
  /** @type {Reply<ProposalRow> | null} */
  const reply = await api.queryIfAllowed({ from: "proposal", where: { workload: id, status: ["open", "partly_applied"] }, select: ["person_name"] });
  return reply?.rows.length ? section("Open proposals", proposalTable(reply.rows)) : null;
}

/** @param {Bundle} bundle */
function inFull({ more = {} }) {
  const links = Object.entries(more).map(([name, call], i) => [i > 0 && ", ", h("a", { href: linkToRest(call) }, words(name))]);
  return links.length > 0 && note("Shortened here, and in full at: ", ...links);
}

/**
 * The bundle names a change's place, as cluster[/namespace], unless it is the focus.
 * @param {Bundle} bundle
 */
function changesBeforeTrouble({ changes = [], focus }) {
  return changes.filter((change) => change.before_trouble && !change.kind).map((change) => ({ ...change, cluster: change.in?.split("/")[0] ?? focus.cluster }));
}

/**
 * @param {Visit} visit
 * @returns {Promise<Page>}
 */
export async function servicePage(visit) {
  const { api, place } = visit;
  const { bundle, doubt } = await readService(visit);
  const { id, identity, focus, pod, suspects } = bundle;
  const { name: service, kind } = identity;
  const where = whereOf(place);
  const address = { root: "resource", id, ...where };
  // A Service that selects no pod has lost its link to the workload, and only its name is left.
  const problems = await problemsOf(api, { any_of: [{ service }, { subject: "service/" + service }] }, place);
  const stale = bundle.coverage?.stale?.find((one) => one.cluster === focus.cluster);
  const atRisk = toneOf(bundle.status) === "good" && Boolean(problems?.length || suspects?.some((one) => one.confidence === "likely"));
  const untold = suspects?.length ? [] : (problems ?? []).map((one) => one.cause).filter((cause) => !bundle.summary.includes(cause));
  const inFocus = () => muted(`in ${focus.cluster} / ${focus.namespace}`);
  const detail = (/** @type {string} */ name) => h("a", { href: linkToThing({ ...address, id: (name === "logs" && pod?.name) || id, detail: name }) }, name);

  return {
    title: service,
    content: [
      h("div", { class: "heading" },
        h("h1", {}, service, muted(kind), badge(bundle.status), atRisk && badge("AtRisk"), stale && badge("stale")),
        h("nav", { "aria-label": "Detail" }, ["spec", "drift", "logs"].map(detail))),
      doubt || (pod && h("p", {}, "The pod ", h("code", {}, pod.name), `${pod.cluster && !pod.gone ? " is" : " is not running now, and belongs"} in ${focus.cluster} / ${focus.namespace}.`)),
      stale && !place.cluster && silenceOf({ ...stale, name: stale.cluster, status: "stale" }),
      h("p", { class: "notice summary " + (atRisk || (stale && toneOf(bundle.status) === "good") ? "warn" : toneOf(bundle.status)) },
        bundle.summary, atRisk && untold.length > 0 && ` It is at risk from ${untold.join(", ")}.`),
      suspectsOf(suspects, bundle.suspect_evidence?.message),
      h("div", { class: "columns" }, section("Cause", causeOf(bundle, problems)), section("Owner and runbook", ownerOf(bundle), later(() => marksOf(visit, address)))),
      later(() => pathOf(api, { ...address, cluster: focus.cluster, namespace: focus.namespace })),
      !place.at && later(() => openProposals(api, id)),
      section("Clusters side by side", later(() => instanceTable(api, id, place))),
      h("div", { class: "columns" },
        h("div", {},
          section("Timeline", later(() => timelineOf(api, { change: { service, kind, ...where }, event: { service, ...where } }, changesBeforeTrouble(bundle)))),
          section(["Delivery", inFocus()], deliveryOf(bundle))),
        h("div", {}, section(["Usage against requests", inFocus()], usageOf(bundle.right_sizing)), section("Drift", driftOf(bundle)))),
      later(() => impactOf(api, address)),
      inFull(bundle),
      rawJson("What an agent gets", bundle),
    ],
  };
}
