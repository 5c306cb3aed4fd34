// The sections of a health bundle that are shown much as they come.

import { h, outsideLink } from "../dom.js";
import { counted, some, words } from "../format.js";
import { ownerLink } from "../object/links.js";
import { linkToQuery, linkToThing } from "../routes.js";
import { show } from "../value.js";
import { badge, copyable, facts, muted, note, table, when } from "../widgets.js";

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

/** @param {Problem} problem */
function problemItem({ id, cause, subject, status, evidence, instances }) {
  return h("li", {}, badge(status), " ", h("strong", {}, cause), " of ", h("a", { href: linkToThing({ root: "problem", id }) }, subject),
    " in ", some([...new Set(instances.map((one) => one.cluster))]), evidence && h("blockquote", {}, evidence));
}

/** @param {Alert & {in?: string}} alert */
function alertItem(alert) {
  return h("li", {}, h("strong", {}, alert.name), alert.in && " in " + alert.in, " ", alert.severity && badge(alert.severity), " ", alert.silenced && badge("silenced"), " ",
    muted(when(alert.since)), alert.summary && h("blockquote", {}, alert.summary));
}

/** @param {JsonObject} call a query, or a fetch */
export function linkToRest(call) {
  return "from" in call ? linkToQuery(call) : linkToThing(/** @type {Address} */ (call));
}

/**
 * @param {Bundle} bundle
 * @param {Problem[] | null} problems those of the service, which the fleet's list shows too
 */
export function causeOf({ container_issues, connected_risk = [], alerts, logs, focus }, problems) {
  const issues = container_issues.items ?? [];
  const told = [...issues, ...connected_risk].map(({ reason }) => reason);
  const items = [...issues.map(issueItem), ...connected_risk.map(riskItem), ...(problems ?? []).filter(({ cause }) => !told.includes(cause)).map(problemItem)];
  const none = container_issues.restarts === null ? "Its pods were not read." : "No container issue or broken dependency was reported.";
  return [
    items.length ? h("ul", { class: "objects" }, items) : note(none),
    alerts?.items.length ? h("div", {}, h("h3", {}, "Alerts"), h("ul", { class: "objects" }, alerts.items.map(alertItem))) : null,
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
      ["Owner", ownerLink(owner)],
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
    note(`Within each environment, image drift: ${verdict(image)}. Configuration drift: ${verdict(config)}.`, items_omitted ? ` The drift page lists ${counted(items_omitted, "more difference")}.` : ""),
  ];
}

/** @param {Bundle} bundle */
export function deliveryOf(bundle) {
  const { gitops, helm, rollout, no_network_policy, more } = bundle;
  const elsewhere = (/** @type {"gitops" | "helm"} */ tool) => {
    const [shown, omitted = 0] = [bundle[`${tool}_elsewhere`] ?? [], bundle[`${tool}_elsewhere_omitted`]];
    const count = `${shown.length + omitted} in all`;
    return shown.length + omitted > 0 && h("div", {}, omitted > 0 && h("p", {}, more?.[tool] ? h("a", { href: linkToRest(more[tool]) }, count) : count, shown.length > 0 && ", among them:"), shown.length > 0 && show(shown));
  };
  const parts = Object.entries({ GitOps: gitops && show(gitops), "GitOps elsewhere": elsewhere("gitops"), Helm: helm && show(helm), "Helm elsewhere": elsewhere("helm"), Rollout: rollout && show(rollout) });
  const policy = no_network_policy === null ? "Its network policies are not known." : `${no_network_policy ? "No" : "A"} network policy selects its pods.`;
  return [h("div", { class: "parts" }, parts.map(([name, part]) => part && h("div", {}, h("h3", {}, name), part))), note(policy)];
}
