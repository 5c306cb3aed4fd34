// One pod's usage, drawn against its request and limit.

import { h } from "../dom.js";
import { cpu, memory } from "../format.js";
import { badge, muted, note } from "../widgets.js";

/** Usage above this share of the limit is drawn as a danger. */
const nearLimit = 0.9;

/**
 * @param {string} name
 * @param {Amounts} amounts
 * @param {(amount: number) => string} format
 */
function gauge(name, { p95, request, limit, suggested, suggested_limit }, format) {
  const scale = 1.05 * Math.max(p95 ?? 0, request ?? 0, limit ?? 0);
  const part = (/** @type {string} */ style, /** @type {number | null} */ amount) => {
    if (!amount) return null;
    const element = h("div", { class: style });
    element.style.width = (100 * amount) / scale + "%";
    return element;
  };
  const tone = p95 && limit && p95 > nearLimit * limit ? "bad" : p95 && request && p95 > request ? "warn" : "good";
  const advice = [suggested && "request " + format(suggested), suggested_limit && "limit " + format(suggested_limit)].filter(Boolean);
  return h("div", { class: "gauge" },
    h("div", { class: "figures" },
      h("strong", {}, name), h("span", {}, "p95 ", p95 === null ? "not known" : format(p95)),
      request ? h("span", { class: "key request" }, "request ", format(request)) : muted("no request"),
      limit ? h("span", { class: "key limit" }, "limit ", format(limit)) : muted("no limit")),
    h("div", { class: "track", "aria-hidden": "true" }, part("used " + tone, p95), part("limit", limit), part("request", request)),
    advice.length > 0 && muted("Suggested: ", advice.join(", ")));
}

/**
 * @param {Sizing} sizing
 * @returns {HTMLElement}
 */
export function usageOf({ name, verdict, window, note: caveat, cpu: processor, mem, containers = [] }) {
  return h("div", {},
    h(name ? "h3" : "p", {}, name && `Container ${name} `, badge(verdict), window && muted(` over ${window}, for one pod`)),
    gauge("CPU", processor, cpu), gauge("Memory", mem, memory), caveat && note(caveat), containers.map(usageOf));
}
