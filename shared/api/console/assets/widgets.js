// The small parts that pages are made of.

import { fill, h } from "./dom.js";
import { ago, words } from "./format.js";
import { currentPosition } from "./position.js";

/** @import { Attributes, Child } from "./dom.js" */

export const worstFirst = ["Degraded", "Unknown", "Progressing", "Healthy", "Suspended"];

const statusesByTone = {
  bad: ["Degraded", "Failing", "missing", "fail", "failed", "Vulnerable", "Missing", "under_provisioned", "likely", "ongoing", "critical", "expired"],
  warn: ["Unknown", "AtRisk", "stale", "OutOfSync", "Warning", "outdated", "over_provisioned", "no_requests", "possible", "warning"],
  busy: ["Progressing", "open", "partly_applied"],
  good: ["Healthy", "fresh", "Synced", "pass", "deployed", "Clean", "applied", "right_sized", "resolved"],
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
 * @param {(string | HTMLTableCellElement)[]} headings
 * @param {Child[][]} rows
 * @param {"stacks"} [style] leaves out empty columns, and makes each row a block of labelled lines on a phone
 */
export function table(headings, rows, style) {
  const head = h("thead", {}, h("tr", {}, headings.map((heading) => (typeof heading === "string" ? h("th", { scope: "col" }, heading) : heading))));
  const body = h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map((cell, i) => h("td", { "data-label": style && String(headings[i]) }, h("div", {}, cell))))));
  for (let i = style ? headings.length - 1 : -1; i >= 0; i--) {
    if (![...body.rows].some((row) => row.cells[i].textContent.trim())) for (const row of [...head.rows, ...body.rows]) row.deleteCell(i);
  }
  const frame = h("div", { class: "scrolls" }, h("table", { class: style }, head, body));
  return h("div", {}, sidewaysCue(frame), frame);
}

/**
 * Says when more of an element lies to its side, and then lets the keyboard scroll it.
 * @param {HTMLElement} frame
 */
export function sidewaysCue(frame) {
  const cue = h("p", { class: "muted cue", hidden: true }, "Scroll sideways for more →");
  new ResizeObserver(() => requestAnimationFrame(() => {
    cue.hidden = frame.scrollWidth <= frame.clientWidth + 1;
    if (!cue.hidden) frame.tabIndex = 0;
  })).observe(frame);
  return cue;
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
  const { unfolded } = currentPosition();
  const toggle = () => (details.open ? unfolded.add(summary) : unfolded.delete(summary));
  /** @type {HTMLDetailsElement} */
  const details = h("details", { open: unfolded.has(summary), toggle }, h("summary", {}, summary), copyable(JSON.stringify(value, null, 2)));
  return details;
}

/**
 * Shows the first few of a list, and the rest on request.
 * @template Item
 * @param {string} key names the list within its page
 * @param {Item[]} items
 * @param {number} few
 * @param {(items: Item[]) => Child} draw
 * @param {string} [nouns]
 */
export function firstFew(key, items, few, draw, nouns = "") {
  const { unfolded } = currentPosition();
  if (unfolded.has(key)) few = items.length;
  const showAll = () => {
    unfolded.add(key);
    fill(holder, draw(items));
    holder.focus({ preventScroll: true });
  };
  const more = items.length > few && h("p", {}, button(`Show all ${items.length} ${nouns}`.trim(), showAll));
  const holder = h("div", { tabindex: -1 }, draw(items.slice(0, few)), more);
  return holder;
}
