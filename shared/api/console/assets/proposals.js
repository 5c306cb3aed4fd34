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
    h("span", { class: "long" }, row.reason), row.person_name ?? row.person, when(row.created),
  ]), "stacks");
}

/**
 * The keys that a patch sets to the empty string, which a diff leaves out as it does a removed value.
 * @param {JsonObject} patch
 */
function emptiedKeys(patch) {
  return [...JSON.stringify(patch).matchAll(/"([^"]+)":""[,}]/g)].map(([, key]) => key);
}

/**
 * @param {Proposal["diff"][number]} change
 * @param {string[]} emptied
 */
function diffOf({ path, from, to, from_unknown, clusters }, emptied) {
  return h("div", { class: "diff" },
    h("div", {}, path, clusters && muted(" in ", clusters.join(", "))),
    h("del", { class: "bad" }, "- ", from_unknown ? "(not known)" : from ?? "(not set)"),
    h("ins", { class: "good" }, "+ ", to || (emptied.some((key) => path.endsWith("." + key)) ? '""' : "(not set)")));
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
  const { workload, diff, diff_omitted, instances, subject } = proposal;
  const person = proposal.person_name ?? proposal.person;
  const omitted = diff_omitted ? h("p", { class: "notice warn" }, `It makes ${counted(diff_omitted, "more change")}: see the patch.`) : null;
  return [
    h("h1", {}, "Proposal " + proposal.id, badge(proposal.status)),
    h("p", {}, "A patch to ", h("a", { href: linkToThing({ root: "resource", id: workload }) }, workload),
      `, made by ${proposal.agent ? "the agent of " : ""}${subject}${subject === person ? "" : " for " + person}, `, when(proposal.created), "."),
    proposal.status === "outdated" && h("p", { class: "notice warn" }, "The workload has changed since. Check the diff against it before you apply this."),
    section("Reason", h("blockquote", {}, proposal.reason), note("These are its maker's words. Rollcall has checked the patch's form, not the reasoning.")),
    section("Diff", diff.map((change) => diffOf(change, emptiedKeys(proposal.patch))), omitted, rawJson("The patch", proposal.patch)),
    section(["Where to apply it", muted(counted(instances.length, "instance"))], note("Rollcall applies nothing. Use your usual path."), ...instances.map(whereToApply)),
  ];
}

/**
 * Reads all of a proposal, which comes a page of instances at a time.
 * @param {Visit["api"]} api
 * @param {string} id
 */
async function readProposal(api, id) {
  /** @type {Proposal} */
  const whole = await api.fetch({ root: "proposal", id });
  for (let cursor = whole.next_cursor; cursor; ) {
    /** @type {Proposal} */
    const page = await api.fetch({ root: "proposal", id, cursor });
    whole.instances.push(...page.instances);
    for (const change of page.diff) {
      const same = whole.diff.find(({ path, from, to }) => path === change.path && from === change.from && to === change.to);
      if (!same) whole.diff.push(change);
      else if (same.clusters) same.clusters = [...new Set([...same.clusters, ...(change.clusters ?? [])])];
    }
    cursor = page.next_cursor;
  }
  return whole;
}

/**
 * @param {Visit} visit
 * @returns {Promise<Page>}
 */
export async function proposalsPage({ api, id }) {
  if (id) return { title: "Proposal " + id, content: review(await readProposal(api, id)) };
  /** @type {ProposalRow[]} */
  const rows = await api.all({ from: "proposal", select: ["person_name"] });
  const none = note("There are none. An agent whose token has proposals:write can suggest a patch, for you to review here.");
  return { title: "Proposals", content: [h("h1", {}, "Proposals"), h("section", { class: "card" }, rows.length ? proposalTable(rows) : none)] };
}
