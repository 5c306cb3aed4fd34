// The page of whatever a fetch returns. An object of a cluster also gets its problems, links, changes and owner.

import { ApiError } from "../api.js";
import { h } from "../dom.js";
import { marksOf } from "../marks.js";
import { later } from "../notices.js";
import { whereOf } from "../place.js";
import { linkToThing } from "../routes.js";
import { timelineOf } from "../timeline/entries.js";
import { isObject, show } from "../value.js";
import { badge, facts, muted, rawJson, section, toneOf } from "../widgets.js";
import { impactOf, ownerLink, pathOf } from "./links.js";
import { lookUp } from "./lookup.js";
import { affectedTable, problemPage, problemsOf } from "./problem.js";

/** @import { Api } from "../api.js" */
/** @import { Page, Visit } from "../shell.js" */

/** The roots whose rows are objects of a cluster, with the kind of those whose rows do not say it. */
const objectRoots = new Map([["object", ""], ["connected", ""], ["gitops", ""], ["node", "Node"], ["helm_release", "HelmRelease"]]);

/**
 * @param {Api} api
 * @param {Address} address
 */
async function detailLinks(api, address) {
  const { details } = await api.schema(address.root);
  // The page draws these two itself.
  const offered = details.filter((detail) => detail !== "trace" && detail !== "impact");
  const link = (/** @type {string} */ detail) =>
    h("a", { href: linkToThing({ ...address, detail }), "aria-current": detail === (address.detail ?? details[0]) && "page" }, detail);
  return offered.length > 1 && h("nav", { "aria-label": "Detail" }, offered.map(link));
}

/**
 * @param {Visit} visit
 * @param {Address} address
 * @param {ClusterObject} object
 * @returns {Promise<Page>}
 */
async function objectPage(visit, address, object) {
  const { api } = visit;
  const { name, cluster, namespace, group, reason, message, service = [] } = object;
  const [kind, status] = [object.kind ?? objectRoots.get(address.root) ?? "", object.status ?? object.health_status];
  const isRelease = address.root === "helm_release";
  const id = `${isRelease ? "release" : kind.toLowerCase()}/${name}`;
  // An application lives in its hub, which need not be the cluster that it deploys to.
  const asObject = !isRelease && { root: "object", id: group ? `${kind.toLowerCase()}.${group}/${name}` : id, cluster: object.managed_from ?? cluster, namespace };
  const problems = (await problemsOf(api, { subject: id }, { cluster, namespace })) ?? [];
  const verdict = [reason, message].filter(Boolean).join(": ") || (status ? `It is ${status}.` : "No rule judges this kind, so its health is not known.");
  const services = [service].flat().map((one) => h("li", {}, h("a", { href: linkToThing({ root: "resource", id: one, cluster }) }, one)));
  const ofIt = { kind, name, cluster, namespace };
  return {
    title: name,
    content: [
      h("div", { class: "heading" }, h("h1", {}, name, muted(kind, " in ", [cluster, namespace].filter(Boolean).join(" / ")), status && badge(status)), later(() => detailLinks(api, address))),
      h("p", { class: "notice summary " + (object.stale || (problems.length && toneOf(status ?? "") === "good") ? "warn" : toneOf(status ?? "")) }, verdict),
      problems.map(problemSection),
      asObject && [later(() => pathOf(api, asObject, true)), later(() => impactOf(api, asObject))],
      h("div", { class: "columns" },
        h("div", {},
          section("Owner", facts([["Owner", ownerLink(object.owner ?? object.team)], ["Serves", services.length > 0 && h("ul", { class: "plain" }, services)]]),
            later(() => marksOf(visit, { root: address.root, id: object.id ?? address.id, cluster, namespace }))),
          section("Timeline", later(() => timelineOf(api, { change: isRelease ? { subject: name, field: "helm_revision", cluster, namespace } : ofIt, event: ofIt })))),
        section("Facts", show(/** @type {JsonObject} */ (object)))),
      rawJson("What an agent gets", object),
    ],
  };
}

/**
 * A suspect is often an object that is no longer there. It still has a past, and may be missed.
 * @param {Api} api
 * @param {Address} address
 * @returns {Promise<Page>}
 */
async function absentPage(api, { id, cluster, namespace }) {
  const [kind, name] = [id.split(/[./]/)[0], id.slice(id.indexOf("/") + 1)];
  const problems = (await problemsOf(api, { subject: `${kind}/${name}` }, { cluster, namespace })) ?? [];
  const ofIt = { kind, name, cluster, namespace };
  return {
    title: name,
    content: [
      h("h1", {}, name, muted(kind)),
      h("p", { class: "notice summary warn" }, `Rollcall knows no such object in ${cluster}. It may be deleted, never made, not read, or hidden from you.`),
      problems.map(problemSection), section("Timeline", later(() => timelineOf(api, { change: ofIt, event: ofIt }))),
    ],
  };
}

/** @param {Problem} problem */
function problemSection(problem) {
  return section([problem.cause, badge(problem.status)], affectedTable(problem));
}

/**
 * @param {Visit} visit
 * @returns {Promise<Page>}
 */
export async function thingPage(visit) {
  const { api, parameters, place } = visit;
  const [root, ...rest] = visit.id.split("/");
  const address = { root, id: rest.join("/"), detail: parameters.get("detail") || undefined, ...whereOf(place) };
  const mayBeGone = (/** @type {unknown} */ error) => root === "object" && place.cluster && error instanceof ApiError && error.refusal.code === "not_found";
  /** @type {JsonObject | null} */
  const thing = await lookUp(api, address).catch((error) => (mayBeGone(error) ? null : Promise.reject(error)));
  if (!thing) return absentPage(api, address);
  if (root === "problem" || root === "incident") return problemPage(/** @type {Problem} */ (thing));
  if (objectRoots.has(root) && (address.detail ?? "summary") === "summary") return objectPage(visit, address, /** @type {ClusterObject} */ (thing));
  const where = isObject(thing.focus) && thing.focus.cluster;
  return {
    title: address.id,
    content: [
      h("h1", {}, address.id, muted(address.detail ?? root, where && ` in ${where}`)), later(() => detailLinks(api, address)),
      h("section", { class: "card" }, show(thing)), rawJson("What an agent gets", thing),
    ],
  };
}
