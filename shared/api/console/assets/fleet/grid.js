// Draws services by clusters. Only the rows in view are in the document.

import { fill, h } from "../dom.js";
import { counted, tail } from "../format.js";
import { failure } from "../notices.js";
import { linkToThing } from "../routes.js";
import { muted, sidewaysCue, toneOf } from "../widgets.js";
import { lookOf, signs } from "./cell.js";
import { nameOf, troubles } from "./matrix.js";

/** @import { Column, Matrix, Row } from "./matrix.js" */

const rowHeight = 26;
const spareRows = 4;
/** Cells have words if each can be this wide, beside the services' names. */
const wordsWidth = 150;
const namesWidth = 240;
const longestHeading = 30;
const scrollPauseMs = 80;

export function legend() {
  const entry = (/** @type {string} */ style, /** @type {string} */ sign, /** @type {string} */ label) =>
    h("li", {}, h("span", { class: "cell " + style, "aria-hidden": "true" }, sign), label);
  return h("ul", { class: "legend", "aria-label": "Legend" },
    Object.entries(signs).map(([status, sign]) => entry(toneOf(status), sign, status)),
    entry("good stale", "✓", "Stale report"), entry("unread", "·", "Not read"), entry("absent", "", "Not deployed"));
}

/** @param {Column} column */
function columnHeading({ name, environment, missing, stale }) {
  const state = missing ? "missing" : stale ? "stale" : "";
  return h("div", { role: "columnheader", class: state && toneOf(state), title: [name, environment, state].filter(Boolean).join(", ") },
    h("span", {}, tail(name, longestHeading), state && ` (${state})`));
}

/**
 * Counts a row's worst cells, which may be scrolled out of sight.
 * @param {Row} row
 */
function troubleCount({ clustersIn, risks }) {
  const status = troubles.find((one) => clustersIn.has(one)) ?? (risks.size ? "AtRisk" : "");
  const count = clustersIn.get(status) ?? risks.size;
  return status && h("span", { class: "badge " + toneOf(status), title: `${status} in ${counted(count, "cluster")}` }, signs[status], " ", count);
}

export class Grid {
  #head = h("div", { class: "grid-head", role: "row", "aria-rowindex": 1 });
  #body = h("div", { class: "grid-body", role: "rowgroup" });
  #frame = h("div", {
    class: "grid", role: "grid", tabindex: 0, hidden: true, "aria-label": "Services by clusters",
    scroll: () => this.#draw(), focus: () => this.#point(), keydown: (/** @type {KeyboardEvent} */ event) => this.#onKey(event),
    click: (/** @type {MouseEvent} */ event) => this.#open(this.#placeOf(event)),
    mouseover: (/** @type {MouseEvent} */ event) => this.#describe(this.#placeOf(event)),
  }, this.#head, this.#body);
  #caption = h("p", { class: "grid-caption muted" });
  #trouble = h("div");
  element = h("div", {}, this.#trouble, sidewaysCue(this.#frame), this.#frame, this.#caption);

  /** @type {Matrix | undefined} */
  #matrix;
  /** @type {Row[]} */
  #rows = [];
  /** @type {Map<number, {element: HTMLElement, complete: boolean}>} */
  #drawn = new Map();
  /** The keyboard's place. Column -1 is the service's name. */
  #cursor = { row: 0, column: -1 };
  #withWords = false;
  #pause = 0;

  constructor() {
    this.#frame.style.setProperty("--row", rowHeight + "px");
    new ResizeObserver(() => requestAnimationFrame(() => this.#layOut())).observe(this.element);
  }

  /**
   * @param {Matrix} matrix
   * @param {Row[]} rows those of it to show
   */
  show(matrix, rows) {
    this.#matrix = matrix;
    this.#rows = rows;
    this.#cursor = this.#within(this.#cursor);
    this.#frame.hidden = rows.length === 0;
    this.#frame.ariaRowCount = String(rows.length + 1);
    this.#body.style.height = rows.length * rowHeight + "px";
    fill(this.#head, h("div", { role: "columnheader", class: "name" }, "Service"), matrix.columns.map(columnHeading));
    fill(this.#caption, rows.length ? "Arrow keys move in the grid, and Enter opens." : "No service matches, in the clusters that answered.");
    this.#layOut(true);
  }

  /** Other rows are coming, and the worst of them are at the top. */
  rewind() {
    this.#frame.scrollTo(0, 0);
    this.#cursor = { row: 0, column: -1 };
  }

  hide() {
    this.#frame.hidden = true;
    fill(this.#caption);
  }

  /**
   * A newer matrix's rows for the services now drawn, so that a refresh can read them before it shows.
   * @param {Matrix} matrix
   */
  rowsInView(matrix) {
    const ids = new Set([...this.#drawn.keys()].map((index) => this.#rows[index].id));
    return matrix.rows.filter((row) => ids.has(row.id));
  }

  #layOut(anew = false) {
    const withWords = this.element.clientWidth >= namesWidth + (this.#matrix?.columns.length ?? 0) * wordsWidth;
    if (anew || withWords !== this.#withWords) {
      this.#withWords = withWords;
      this.#frame.classList.toggle("words", withWords);
      this.#drawn.clear();
      fill(this.#body);
    }
    this.#draw();
  }

  #draw() {
    const { scrollTop, clientHeight } = this.#frame;
    const first = Math.max(Math.floor(scrollTop / rowHeight) - spareRows, 0);
    const end = Math.min(Math.ceil((scrollTop + clientHeight) / rowHeight) + spareRows, this.#rows.length);
    for (const [index, { element, complete }] of this.#drawn) {
      if (index >= first && index < end && complete === Boolean(this.#rows[index].cells)) continue;
      element.remove();
      this.#drawn.delete(index);
    }
    // Rows go in from the last, each before its successor, which keeps the document in reading order.
    for (let index = end - 1; index >= first; index--) {
      if (this.#drawn.has(index)) continue;
      const element = this.#body.insertBefore(this.#rowElement(index), this.#drawn.get(index + 1)?.element ?? null);
      this.#drawn.set(index, { element, complete: Boolean(this.#rows[index].cells) });
    }
    this.#point();

    clearTimeout(this.#pause);
    const lacking = this.#rows.slice(first, end).filter((row) => !row.cells && !row.asked);
    if (lacking.length > 0) this.#pause = setTimeout(() => this.#read(lacking), scrollPauseMs);
  }

  /** @param {Row[]} rows */
  async #read(rows) {
    try {
      await this.#matrix?.readCells(rows);
      fill(this.#trouble);
      this.#draw();
    } catch (error) {
      fill(this.#trouble, failure(error));
    }
  }

  /** @param {number} index */
  #rowElement(index) {
    const row = this.#rows[index];
    const { kind, name } = nameOf(row);
    const link = h("a", { href: linkToThing({ root: "resource", id: row.id }), tabindex: -1, title: row.id }, name);
    const cells = (this.#matrix?.columns ?? []).map((column) => {
      const { style, sign, label, description } = lookOf(row, column);
      return h("div", { role: "gridcell", class: "cell " + style, "aria-label": description }, this.#withWords ? `${sign} ${label}` : sign);
    });
    const element = h("div", { role: "row", "aria-rowindex": index + 2, "aria-busy": !row.cells && "true" },
      h("div", { role: "rowheader", class: "name" }, h("span", {}, link, kind !== "deployment" && muted(" ", kind)), !this.#withWords && troubleCount(row)),
      cells);
    element.style.top = index * rowHeight + "px";
    return element;
  }

  /** @param {MouseEvent} event */
  #placeOf({ target }) {
    const cell = target instanceof Element ? target.closest("[role=gridcell]") : null;
    const row = cell?.parentElement;
    return cell && row ? { row: Number(row.ariaRowIndex) - 2, column: [...row.children].indexOf(cell) - 1 } : null;
  }

  /** @param {{row: number, column: number}} place */
  #within({ row, column }) {
    return { row: Math.max(Math.min(row, this.#rows.length - 1), 0), column: Math.max(Math.min(column, (this.#matrix?.columns.length ?? 0) - 1), -1) };
  }

  /** @param {{row: number, column: number} | null} place */
  #describe(place) {
    if (!place) return;
    const [row, column] = [this.#rows[place.row], this.#matrix?.columns[place.column]];
    fill(this.#caption, row.id, column && ` in ${column.name}: ${lookOf(row, column).description}`);
  }

  /** @param {{row: number, column: number} | null} place */
  #open(place) {
    if (!place) return;
    const [row, column] = [this.#rows[place.row], this.#matrix?.columns[place.column]];
    location.hash = linkToThing({ root: "resource", id: row.id, cluster: column && lookOf(row, column).present ? column.name : undefined });
  }

  /** Marks the cell at the cursor, if it is drawn. */
  #point() {
    this.#body.querySelector("#grid-cursor")?.removeAttribute("id");
    const cell = this.#drawn.get(this.#cursor.row)?.element.children[this.#cursor.column + 1];
    cell?.setAttribute("id", "grid-cursor");
    this.#frame.setAttribute("aria-activedescendant", cell ? "grid-cursor" : "");
    return cell;
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.key === "Enter" && event.target === this.#frame) return this.#open(this.#cursor);
    const { scrollTop, clientHeight } = this.#frame;
    const height = clientHeight - this.#head.offsetHeight;
    const page = Math.floor(height / rowHeight);
    /** @type {Record<string, [number, number]>} */
    const moves = {
      ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], PageUp: [-page, 0], PageDown: [page, 0],
      Home: event.ctrlKey ? [-Infinity, 0] : [0, -Infinity], End: event.ctrlKey ? [Infinity, 0] : [0, Infinity],
    };
    const move = moves[event.key];
    if (!move || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.#cursor = this.#within({ row: this.#cursor.row + move[0], column: this.#cursor.column + move[1] });
    const top = this.#cursor.row * rowHeight;
    this.#frame.scrollTop = Math.min(Math.max(scrollTop, top + rowHeight - height), top);
    if (this.#cursor.column < 0) this.#frame.scrollLeft = 0;
    this.#draw();
    this.#point()?.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.#describe(this.#cursor);
  }
}
