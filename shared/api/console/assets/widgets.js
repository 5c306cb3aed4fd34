// The small parts that pages are made of.

import { fill, h } from "./dom.js";
import { ago, words } from "./format.js";

/** @import { Attributes, Child } from "./dom.js" */

const statusesByTone = {
  bad: ["Degraded", "Failing", "missing", "fail", "failed", "Vulnerable", "Missing", "under_provisioned"],
  warn: ["Unknown", "AtRisk", "stale", "OutOfSync", "Warning", "outdated", "over_provisioned", "no_requests"],
  busy: ["Progressing", "open", "partly_applied"],
  good: ["Healthy", "fresh", "Synced", "pass", "deployed", "Clean", "applied", "right_sized"],
};

/** @param {string} status */
export function toneOf(status) {
  return Object.entries(statusesByTone).find(([, statuses]) => statuses.includes(status))?.[0] ?? "quiet";
}

/** @param {string} status */
export function badge(status) {
  return h("span", { class: "badge " + toneOf(status) }, words(status));
}

/** @param {Child[]} children */
export function muted(...children) {
  return h("span", { class: "muted" }, ...children);
}

/** @param {Child[]} children */
export function note(...children) {
  return h("p", { class: "muted" }, ...children);
}

/** @param {string | undefined} time */
export function when(time) {
  return time ? h("time", { datetime: time, title: time }, ago(time)) : null;
}

/** Keeps "2m ago" true on a page that is left open. */
export function updateTimes() {
  for (const time of document.querySelectorAll("time")) fill(time, ago(time.dateTime));
}

/**
 * @param {Child} title
 * @param {Child[]} children
 */
export function section(title, ...children) {
  return h("section", { class: "card" }, h("h2", {}, title), ...children);
}

/**
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const head = h("thead", {}, h("tr", {}, headings.map((heading) => h("th", { scope: "col" }, heading))));
  const body = h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell)))));
  return h("div", { class: "scrolls" }, h("table", {}, head, body));
}

/** @param {[string, Child][]} pairs of which those with no value are left out */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => value || value === 0);
  return h("dl", {}, known.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return h("label", { class: "field" }, h("span", {}, label), control);
}

/**
 * @param {string} label
 * @param {Attributes} attributes
 */
export function checkbox(label, attributes) {
  return h("label", { class: "check" }, h("input", { type: "checkbox", ...attributes }), label);
}

/** @param {Attributes} attributes */
export function textInput(attributes) {
  return h("input", { type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });
}

/**
 * @param {string} label
 * @param {() => unknown} click
 */
export function button(label, click) {
  return h("button", { type: "button", click }, label);
}

/**
 * Text to paste elsewhere. What is copied is what is shown, so nothing unseen reaches a terminal.
 * @param {string} text
 */
export function copyable(text) {
  const shown = h("pre", {}, text);
  const copy = button("Copy", async () => {
    try {
      await navigator.clipboard.writeText(shown.textContent);
      fill(copy, "Copied");
      setTimeout(() => fill(copy, "Copy"), 2000);
    } catch {
      // Browsers keep the clipboard from pages without TLS.
      getSelection()?.selectAllChildren(shown);
    }
  });
  return h("div", { class: "copyable" }, shown, copy);
}

/**
 * @param {string} summary
 * @param {Json | object} value
 */
export function rawJson(summary, value) {
  return h("details", {}, h("summary", {}, summary), copyable(JSON.stringify(value, null, 2)));
}

/**
 * Shows the first few of a list, and the rest on request.
 * @template Item
 * @param {Item[]} items
 * @param {number} few
 * @param {(items: Item[]) => Child} draw
 */
export function firstFew(items, few, draw) {
  const showAll = () => {
    fill(holder, draw(items));
    holder.focus({ preventScroll: true });
  };
  const more = items.length > few && h("p", {}, button(`Show all ${items.length}`, showAll));
  const holder = h("div", { tabindex: -1 }, draw(items.slice(0, few)), more);
  return holder;
}
