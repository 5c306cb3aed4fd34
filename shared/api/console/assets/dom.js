// The only place where text enters the page. It always becomes a text node, never markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[] | (Leaf | Leaf[])[]} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: never) => unknown)>} Attributes */

// Line breaks, tabs and the joiners that some scripts need are left alone.
const unseen = /(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/**
 * Spells out characters that would hide or reorder text.
 * @param {string} text
 */
export function visible(text) {
  const spell = (/** @type {string} */ unit) => "\\u" + unit.charCodeAt(0).toString(16).padStart(4, "0");
  return text.replaceAll("\r\n", "\n").replace(unseen, (character) => character.split("").map(spell).join(""));
}

/**
 * Makes an element. A function among the attributes listens to the event of that name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, /** @type {EventListener} */ (value));
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== undefined) element.setAttribute(name, name === "title" ? visible(String(value)) : String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * Replaces what an element holds.
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const shown = children.flat(3).filter((child) => child || child === 0);
  element.replaceChildren(...shown.map((child) => (child instanceof Node ? child : visible(String(child)))));
}

/**
 * Links to an http or https address, and shows any other as text.
 * @param {string} address
 * @param {string} [label]
 */
export function outsideLink(address, label = address) {
  if (!/^https?:\/\/\S+$/i.test(address) || visible(address) !== address || !URL.canParse(address)) return h("span", {}, address);
  return h("a", { href: address, title: new URL(address).host, target: "_blank", rel: "noopener noreferrer" }, label);
}
