// The sections of a health bundle that are shown much as they come.

import { h, outsideLink } from "../dom.js";
import { counted, some, words } from "../format.js";
import { linkToThing } from "../routes.js";
import { show } from "../value.js";
import { copyable, facts, muted, note, table, when } from "../widgets.js";

/** @param {Issue} issue */
function issueItem(issue) {
  const figures = [
    issue.container && "container " + issue.container, issue.state, issue.exit_code !== undefined && "exit code " + issue.exit_code,
    issue.memory_limit && "memory limit " + issue.memory_limit, issue.restarts && counted(issue.restarts, "restart"), issue.pods && counted(issue.pods, "pod"),
  ].filter(Boolean);
  return h("li", {},
    h("strong", {}, issue.reason), issue.in && " in " + issue.in, issue.recovered && " (recovered)", " ", muted(when(issue.at)),
    h("div", {}, figures.join(" · ")), issue.image && h("code", {}, issue.image),
    issue.message && !figures.includes(issue.message) && h("blockquote", {}, issue.message));
}

/** @param {NonNullable<Bundle["connected_risk"]>[number]} risk */
function riskItem(risk) {
  return h("li", {},
    h("strong", {}, risk.reason), " in ", some(risk.in, risk.in.length + (risk.in_omitted ?? 0)),
    h("div", {}, `${risk.kind} ${risk.name}`, risk.missing_keys && " lacks " + risk.missing_keys.join(", ")));
}

/** @param {Bundle} bundle */
export function causeOf({ container_issues, connected_risk, logs, focus }) {
  const items = [...(container_issues.items ?? []).map(issueItem), ...(connected_risk ?? []).map(riskItem)];
  const none = container_issues.restarts === null ? "Its pods were not read." : "No container issue or broken dependency was reported.";
  return [
    items.length ? h("ul", { class: "objects" }, items) : note(none),
    (logs?.command || logs?.links) && h("h3", {}, "Logs ", muted("in ", focus.cluster)),
    logs?.command && copyable(logs.command),
    logs?.links && h("p", { class: "controls" }, logs.links.map(({ name, url }) => outsideLink(url, `Open ${name} ↗`))),
  ];
}

/** @param {Bundle} bundle */
export function ownerOf({ identity: { owner, tier, runbook, runbook_section: part } }) {
  const unknown = () => muted("not known");
  return [
    facts([
      ["Owner", owner ? h("a", { href: linkToThing({ root: "entity", id: owner.startsWith("user:") ? owner : "group:" + owner }) }, owner) : unknown()],
      ["Tier", tier ?? unknown()], ["Runbook", runbook ? outsideLink(runbook) : unknown()],
    ]),
    part && h("blockquote", {}, h("a", { href: linkToThing({ root: "doc", id: part.id }) }, part.heading ?? part.id), h("div", {}, part.excerpt)),
  ];
}

/** @param {Bundle} bundle */
export function driftOf({ drift: { image, config, items = [], items_omitted } }) {
  const variant = (/** @type {Difference["values"][number]} */ one) =>
    h("li", {}, h("code", {}, one.value), muted(" in ", some(one.in, one.in.length + (one.in_omitted ?? 0))));
  const rows = items.map(({ environment, field, subject, baseline, values, values_omitted }) => [
    [subject ?? words(field), h("div", { class: "muted" }, [subject && words(field), environment].filter(Boolean).join(" · "))],
    h("ul", { class: "plain wraps" }, values.map(variant), values_omitted ? h("li", {}, muted(`and ${values_omitted} more`)) : null,
      baseline && h("li", {}, h("code", {}, baseline), muted(" elsewhere"))),
  ]);
  const verdict = (/** @type {boolean | null} */ differs) => (differs === null ? "not known" : differs ? "yes" : "none");
  return [
    rows.length > 0 && table(["What", "Values"], rows),
    note(`Within each environment, image drift: ${verdict(image)}. Configuration drift: ${verdict(config)}.`, items_omitted ? ` ${items_omitted} more are in the drift detail.` : ""),
  ];
}

/** @param {Bundle} bundle */
export function deliveryOf({ gitops, gitops_elsewhere, helm, helm_elsewhere, rollout, no_network_policy }) {
  const parts = Object.entries({ GitOps: gitops, "GitOps elsewhere": gitops_elsewhere, Helm: helm, "Helm elsewhere": helm_elsewhere, Rollout: rollout });
  const policy = no_network_policy === null ? "Its network policies are not known." : `${no_network_policy ? "No" : "A"} network policy selects its pods.`;
  return [h("div", { class: "parts" }, parts.map(([name, part]) => part && h("div", {}, h("h3", {}, name), show(part)))), note(policy)];
}
