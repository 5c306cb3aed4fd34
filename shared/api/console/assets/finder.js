// The box that goes to a service by whatever names it.

import { h } from "./dom.js";
import { everywhere } from "./place.js";
import { linkToThing } from "./routes.js";
import { textInput } from "./widgets.js";

/**
 * Takes a name as it is pasted from an alert or a terminal. Kubernetes' names have no capitals.
 * @param {string} text
 */
function idOf(text) {
  return text.trim().replace(/^\w+\s*[=:]\s*(?!\/)/, "").replace(/^["']|["',]+$/g, "").toLowerCase();
}

export function finder() {
  const input = textInput({ type: "search", "aria-label": "Go to a service", "aria-keyshortcuts": "/", placeholder: "Service, pod or @mark" });
  addEventListener("keydown", (event) => {
    const typing = event.target instanceof Element && event.target.matches("input:not([type=checkbox]), textarea");
    if (event.key !== "/" || typing || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    input.focus();
  });
  const submit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    if (idOf(input.value)) location.hash = linkToThing({ root: "resource", id: idOf(input.value) }, everywhere);
    input.value = "";
  };
  return h("form", { role: "search", submit }, input);
}
