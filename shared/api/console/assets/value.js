// Shows any part of a reply that has no layout of its own.

import { h, outsideLink } from "./dom.js";
import { shortRevision, words } from "./format.js";
import { ownerLink } from "./object/links.js";
import { badge, facts, muted, when } from "./widgets.js";

/** @import { Child } from "./dom.js" */

const statusKey = /(^|_)status$|^(result|verdict|right_sizing)$/;
const timestamp = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/;

/**
 * @param {Json} value
 * @returns {value is JsonObject}
 */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * The keys that hold data. The coverage bar shows coverage, and all text is treated as untrusted.
 * @param {JsonObject} object
 */
export function keysOf(object) {
  return Object.keys(object).filter((key) => key !== "coverage" && key !== "untrusted_content");
}

/**
 * @param {Json} value
 * @param {string} key
 * @returns {Child}
 */
export function show(value, key = "") {
  if (value === undefined) return null;
  if (value === null) return h("span", { class: "muted", title: "Not known, or not set" }, "null");
  if (Array.isArray(value)) {
    if (value.length === 0) return muted("none");
    return h("ul", { class: value.some(isObject) ? "objects" : "plain" }, value.map((item) => h("li", {}, show(item, key))));
  }
  if (isObject(value)) return facts(keysOf(value).map((name) => [words(name), show(value[name], name)]));
  if (typeof value !== "string") return String(value);
  if (key === "owner") return ownerLink(value);
  if (statusKey.test(key)) return badge(value);
  if (timestamp.test(value) && !Number.isNaN(Date.parse(value))) return when(value);
  if (key.endsWith("revision")) return h("code", { title: value }, shortRevision(value));
  if (value.includes("\n")) return h("pre", {}, value);
  return value.length > 40 ? h("span", { class: "long" }, outsideLink(value)) : outsideLink(value);
}
