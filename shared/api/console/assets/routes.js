// A page's whole state is in the address's fragment, so that a link shows a colleague the same thing.

import { everywhere, placeFor } from "./place.js";

/** @import { Place } from "./place.js" */
/** @typedef {{page: string, id: string, parameters: URLSearchParams, place: Place}} Route */
/** @typedef {Record<string, string | undefined>} Given */

/** A page throws this when its address stands for another, as a mark or a pod's name does. */
export class Redirect extends Error {}

/** @returns {Route} */
export function currentRoute() {
  const [, page, id, search] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  // Unlike decodeURIComponent, this reads a link that was cut short within an escape.
  const decoded = new URLSearchParams("id=" + id.replace(/[+&]/g, encodeURIComponent)).get("id") ?? "";
  const parameters = new URLSearchParams(search);
  return { page, id: decoded, parameters, place: placeFor(page, (part) => parameters.get(part)) };
}

/**
 * Changes the address without opening it anew.
 * @param {string} link
 */
export function replaceAddress(link) {
  if (link === (location.hash || "#/")) return;
  history.replaceState(history.state, "", link);
  dispatchEvent(new Event("addresschange"));
}

/**
 * A link that keeps the place in view, but for the parts that the parameters give or clear.
 * @param {string} path
 * @param {Given} parameters
 */
export function linkTo(path, parameters = {}) {
  /** @type {Given} */
  const all = { ...currentRoute().place, ...parameters };
  const search = searchOf({ ...all, ...everywhere, at: undefined, ...placeFor(path.split("/")[0], (part) => all[part]) });
  return "#/" + path.split("/").map(encodeURIComponent).join("/") + (search && "?" + search);
}

/**
 * This page, with some parameters changed.
 * @param {Given} parameters
 */
export function linkToThisPage(parameters) {
  const route = currentRoute();
  return linkTo(route.id ? `${route.page}/${route.id}` : route.page, { ...Object.fromEntries(route.parameters), ...parameters });
}

/** @param {Given} parameters of which the empty are left out */
export function searchOf(parameters) {
  return new URLSearchParams(Object.entries(parameters).flatMap(([name, value]) => (value ? [[name, value]] : []))).toString();
}

/** Rows of these roots are in no cluster. */
const placeless = ["entity", "doc", "repository", "scorecard", "audit", "cluster"];
/** Rows of these roots stand for instances in many places, which the place in view narrows. */
const merged = ["resource", "problem", "incident", "image"];

/**
 * The page that shows what a fetch would return. An address that is exact needs nothing of the place in view but its moment.
 * @param {Address} address
 * @param {Given} [more] parameters
 */
export function linkToThing({ root, id, detail, cluster, namespace, environment }, more) {
  const exact = placeless.includes(root) || (cluster && (namespace || !merged.includes(root)));
  const given = Object.fromEntries(Object.entries({ cluster, namespace, environment }).filter(([, value]) => value));
  const place = { ...(exact ? everywhere : {}), ...given, ...more };
  if (root === "resource" && (!detail || detail === "health")) return linkTo("service/" + id, place);
  if (root === "proposal") return linkTo("proposals/" + id);
  return linkTo(`fetch/${root}/${id}`, { detail, ...place });
}

/**
 * The page of an object of any kind.
 * @param {Reference} object
 */
export function linkToObject({ kind, group, name, cluster, namespace }) {
  const word = kind.toLowerCase();
  if (word === "node" && !group) return linkToThing({ root: "node", id: name, cluster });
  const isWorkload = ["deployment", "statefulset", "daemonset", "cronjob", "rollout"].includes(word);
  return linkToThing({ root: isWorkload ? "resource" : "object", id: `${word}${group && !isWorkload ? "." + group : ""}/${name}`, cluster, namespace });
}

/** @param {JsonObject} request */
export function linkToQuery(request) {
  return linkTo("query", { q: JSON.stringify(request) });
}
