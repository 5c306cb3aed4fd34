// Proposals: the list, and one with its diff and where to apply it. Nothing here applies one.

import { h, outsideLink } from "./dom.js";
import { counted, some } from "./format.js";
import { linkToThing } from "./routes.js";
import { badge, copyable, facts, muted, note, rawJson, section, table, when } from "./widgets.js";

/** @import { Page, Visit } from "./shell.js" */

/** @param {ProposalRow[]} rows */
export function proposalTable(rows) {
  return table(["Proposal", "Status", "Workload", "Clusters", "Reason", "For", "Made"], rows.map((row) => [
    h("a", { href: linkToThing({ root: "proposal", id: row.id }) }, row.id), badge(row.status), row.workload, some(row.cluster),
    h("span", { class: "long" }, row.reason), row.person, when(row.created),
  ]));
}

/** @param {Proposal["diff"][number]} change */
function diffOf({ path, from, to, from_unknown, clusters }) {
  return h("div", { class: "diff" },
    h("div", {}, path, clusters && muted(" in ", clusters.join(", "))),
    h("del", { class: "bad" }, "- ", from_unknown ? "(not known)" : from ?? "(not set)"),
    h("ins", { class: "good" }, "+ ", to ?? "(not set)"));
}

/** @param {Proposal["instances"][number]} instance */
function whereToApply({ cluster, namespace, name, status, apply }) {
  const heading = h("h3", {}, `${cluster} / ${namespace} / ${name} `, badge(status));
  if (!apply) return [heading, note("This workload is gone.")];
  return [
    heading,
    facts([
      ["Repository", apply.repository && outsideLink(apply.repository)], ["Path", apply.path && h("code", {}, apply.path)], ["Chart", apply.chart],
      ["Revision", apply.target_revision], ["Deployed by", [apply.tool, apply.application].filter(Boolean).join(", as ")],
    ]),
    apply.command && copyable(apply.command),
    apply.note && h("p", { class: "notice warn" }, apply.note),
  ];
}

/** @param {Proposal} proposal */
function review(proposal) {
  const { workload, diff, diff_omitted, instances, instances_omitted } = proposal;
  const omitted = (/** @type {number | undefined} */ count, /** @type {string} */ noun) =>
    count ? h("p", { class: "notice warn" }, `The reply had no room for ${counted(count, "more " + noun)}.`) : null;
  return [
    h("h1", {}, "Proposal " + proposal.id, badge(proposal.status)),
    h("p", {}, "A patch to ", h("a", { href: linkToThing({ root: "resource", id: workload }) }, workload),
      `, made by ${proposal.agent ? "the agent " : ""}${proposal.subject} for ${proposal.person}, `, when(proposal.created), "."),
    proposal.status === "outdated" && h("p", { class: "notice warn" }, "The workload has changed since. Check the diff against it before you apply this."),
    section("Reason", h("blockquote", {}, proposal.reason), note("These are its maker's words. Rollcall has checked the patch's form, not the reasoning.")),
    section("Diff", diff.map(diffOf), omitted(diff_omitted, "change"), rawJson("The patch", proposal.patch)),
    section("Where to apply it", note("Rollcall applies nothing. Use your usual path."), ...instances.map(whereToApply), omitted(instances_omitted, "instance")),
  ];
}

/**
 * @param {Visit} visit
 * @returns {Promise<Page>}
 */
export async function proposalsPage({ api, id }) {
  if (id) return { title: "Proposal " + id, content: review(await api.fetch({ root: "proposal", id })) };
  /** @type {ProposalRow[]} */
  const rows = await api.all({ from: "proposal" });
  const none = note("There are none. An agent whose token has proposals:write can suggest a patch, for you to review here.");
  return { title: "Proposals", content: [h("h1", {}, "Proposals"), h("section", { class: "card" }, rows.length ? proposalTable(rows) : none)] };
}
