// A problem or an incident: its cause, the services that it hits, and whose they are.

import { h } from "../dom.js";
import { counted } from "../format.js";
import { everywhere, momentOf, whereOf } from "../place.js";
import { linkTo, linkToObject, linkToThing } from "../routes.js";
import { badge, firstFew, muted, note, rawJson, section, table, toneOf, when } from "../widgets.js";
import { ownerLink, suspectsOf } from "./links.js";

/** @import { Api } from "../api.js" */
/** @import { Place } from "../place.js" */
/** @import { Page } from "../shell.js" */

/**
 * The problems that meet some terms, with all that they affect. It is null for a caller who may not read them.
 * @param {Api} api
 * @param {JsonObject} terms
 * @param {Place} place
 * @returns {Promise<Problem[] | null>}
 */
export async function problemsOf(api, terms, place) {
  const reply = await api.queryIfAllowed({ from: "problem", where: { ...terms, ...whereOf(place) }, select: ["kind"], expand: ["instances"] });
  return /** @type {Problem[] | undefined} */ (reply?.rows) ?? null;
}

/** @param {Problem} problem */
export function affectedTable({ id, subject, instances, instances_omitted }) {
  const cells = (/** @type {Problem["instances"][number]} */ one) => {
    const { cluster, namespace, workload, kind } = one;
    const name = (one.object ?? subject).replace(/^[^/]*\//, "");
    const link = workload ? linkToThing({ root: "resource", id: kind ? `${kind.toLowerCase()}/${workload}` : workload, cluster, namespace }) : kind && one.object && linkToObject({ kind, name, cluster, namespace });
    return [
      [muted(kind && kind + " "), link ? h("a", { href: link }, workload ?? name) : name], [cluster, muted(namespace && " / " + namespace), " ", one.stale && badge("stale")],
      ownerLink(one.owner), one.tier, one.ready, (one.message ?? one.reason) && h("span", { class: "long" }, one.message ?? one.reason),
    ];
  };
  return [
    firstFew("affected " + id, instances, 10, (shown) => table(["Affects", "Where", "Owner", "Tier", "Ready", "Why"], shown.map(cells), "stacks")),
    instances_omitted ? note(`It affects ${counted(instances_omitted, "more instance")}. Narrow it to a cluster to see them.`) : null,
  ];
}

/**
 * @param {Problem} problem
 * @returns {Page}
 */
export function problemPage(problem) {
  const { cause, subject, status, since, started, ended, duration, evidence, next, suspects, suspect } = problem;
  return {
    title: `${cause}: ${subject}`,
    content: [
      h("h1", {}, cause, muted(subject), badge(status)),
      h("p", { class: "notice summary " + toneOf(status) }, evidence ?? cause),
      h("p", {}, (since ?? started) && ["It began ", when(since ?? started), ended && ` and lasted ${duration}`, ". "],
        next && h("a", { href: linkToThing(next) }, "Open " + next.id), " ",
        started && h("a", { href: linkTo("", { ...everywhere, at: ended && momentOf(Date.parse(ended) - 1000) }) }, ended ? "See the fleet as it was then" : "See the fleet")),
      suspectsOf(suspects ?? (suspect && [suspect])),
      section("What it hits", affectedTable(problem)),
      rawJson("What an agent gets", problem),
    ],
  };
}
