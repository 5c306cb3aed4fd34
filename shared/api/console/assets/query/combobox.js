// A list of completions under a text box, for the keyboard and for touch.

import { fill, h } from "../dom.js";
import { muted } from "../widgets.js";

/** @import { Completion } from "./complete.js" */

const mostOptions = 100;

/**
 * @param {HTMLInputElement} input
 * @param {(before: string) => Promise<Completion>} complete
 */
export function withCompletion(input, complete) {
  const list = h("ul", { id: "options-" + input.name, role: "listbox", hidden: true, tabindex: -1 });
  /** @type {Completion} */
  let offered = { typed: "", options: [] };
  let active = -1;
  let latestAsk = 0;

  function draw() {
    const item = (/** @type {Completion["options"][number]} */ { label, detail }, /** @type {number} */ index) =>
      h("li", { id: `${list.id}-${index}`, role: "option", "aria-selected": String(index === active), click: () => accept(index) }, h("code", {}, label), muted(detail));
    fill(list, offered.options.map(item));
    list.hidden = offered.options.length === 0;
    input.ariaExpanded = String(!list.hidden);
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  function close() {
    latestAsk++;
    offered = { typed: "", options: [] };
    active = -1;
    draw();
  }

  async function offer() {
    // The old options would replace the wrong text.
    close();
    const thisAsk = latestAsk;
    // Running the query says what is wrong with it; a failed completion just offers nothing.
    const found = await complete(input.value.slice(0, input.selectionStart ?? 0)).catch(() => null);
    if (!found || thisAsk !== latestAsk) return;
    offered = { typed: found.typed, options: found.options.filter(({ insert }) => insert !== found.typed).slice(0, mostOptions) };
    draw();
  }

  /** @param {number} index */
  function accept(index) {
    const caret = input.selectionStart ?? 0;
    input.setRangeText(offered.options[index].insert, caret - offered.typed.length, caret, "end");
    offer();
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const count = offered.options.length;
    const completes = event.key === "Tab" && !event.shiftKey && count > 0 && offered.typed !== "";
    if (event.key === "ArrowDown" && count === 0) offer();
    else if (event.key === "ArrowDown" || (event.key === "ArrowUp" && count > 0)) {
      active = event.key === "ArrowDown" ? (active + 1) % count : (Math.max(active, 0) + count - 1) % count;
      draw();
    } else if ((active >= 0 && ["Enter", "Tab"].includes(event.key)) || completes) accept(Math.max(active, 0));
    else return ["Escape", "Enter", "ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key) && close();
    event.preventDefault();
  }

  for (const [name, value] of Object.entries({ role: "combobox", "aria-autocomplete": "list", "aria-controls": list.id, "aria-expanded": "false" })) input.setAttribute(name, value);
  input.addEventListener("input", offer);
  input.addEventListener("click", offer);
  input.addEventListener("blur", close);
  input.addEventListener("keydown", onKey);
  // Pressing an option must not take the focus, which would close the list before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  return h("div", { class: "combobox" }, input, list);
}
