// The query box. A query runs from the address, so each result can be shared and gone back to.

import { isOutage } from "../api.js";
import { h } from "../dom.js";
import { failure, later } from "../notices.js";
import { redraw } from "../position.js";
import { linkTo, linkToQuery, linkToThisPage } from "../routes.js";
import { field, muted, note, section, table, textInput } from "../widgets.js";
import { withCompletion } from "./combobox.js";
import { Completer, rootOf } from "./complete.js";
import { resultsOf } from "./results.js";

/** @import { Page, Visit } from "../shell.js" */

const limit = 50;
const clauses = { select: "Also show", group_by: "Count by", order_by: "Order by", search: "Search for" };

/**
 * JSON that cannot be read goes to the server as it was typed, which says where it is wrong.
 * @param {URLSearchParams} parameters
 * @returns {JsonObject | string}
 */
function requestOf(parameters) {
  const text = parameters.get("q")?.trim() ?? "";
  if (text.startsWith("{")) {
    try {
      return JSON.parse(text);
    } catch {
      return text;
    }
  }
  const from = rootOf(text);
  const list = (/** @type {string} */ name) => parameters.get(name)?.split(/[\s,]+/).filter(Boolean);
  return {
    from, filter: text.slice(from.length).trim() || undefined, select: list("select"),
    aggregate: parameters.has("group_by") ? { op: "count", group_by: list("group_by") } : undefined,
    order_by: parameters.get("order_by")?.replace(/[\s,]+$/, ""), search: parameters.get("search") ?? undefined, limit,
  };
}

/**
 * @param {Completer} completer
 * @param {JsonObject | string} request
 * @param {string} asked
 */
async function orderingOf(completer, request, asked) {
  const schema = await completer.schema(rootOf(asked)).catch(() => null);
  const parsed = typeof request === "string" ? {} : request;
  return {
    by: String(parsed.order_by ?? ""), sortable: (schema?.facets ?? []).filter(({ type }) => !/list|structure|object/i.test(type)).map(({ name }) => name),
    linkOf: (/** @type {string} */ order_by) => (asked.trimStart().startsWith("{") ? linkToQuery({ ...parsed, order_by }) : linkToThisPage({ order_by })),
  };
}

/**
 * @param {Completer} completer
 * @param {string} root
 * @param {JsonObject | string} request whose conditions an example without any keeps
 */
async function reference(completer, root, request) {
  const roots = await completer.roots();
  if (!roots.some(({ name }) => name === root)) {
    const rows = roots.map(({ name, purpose }) => [h("a", { href: linkTo("query", { q: name }) }, name), h("span", { class: "long" }, purpose)]);
    return section("Roots", table(["Root", "Holds"], rows));
  }
  const { purpose, examples, facets } = await completer.schema(root);
  const { where, filter } = typeof request === "string" ? /** @type {JsonObject} */ ({}) : request;
  const fitted = examples.map((example) => (example.where || example.filter ? example : { ...example, where, filter }));
  return section(["About ", root], h("p", {}, purpose),
    h("ul", { class: "plain wraps" }, fitted.map((example) => h("li", {}, h("a", { href: linkToQuery(example) }, h("code", {}, JSON.stringify(example)))))),
    h("p", { class: "facets" }, facets.map(({ name, type }) => h("span", {}, h("code", {}, name), muted(" ", type)))));
}

/**
 * @param {Visit} visit
 * @returns {Promise<Page>}
 */
export async function queryPage({ api, parameters }) {
  const completer = new Completer(api);
  const asked = parameters.get("q") ?? "";
  const box = textInput({ name: "q", value: asked, required: true, autofocus: true, "aria-label": "Query", placeholder: "resource status=Degraded, environment=prod" });
  box.setSelectionRange(asked.length, asked.length);
  const clauseField = (/** @type {[string, string]} */ [name, label]) => {
    const input = textInput({ name, value: parameters.get(name) ?? "", "aria-label": label });
    return field(label, name === "search" ? input : withCompletion(input, (before) => completer.forClause(rootOf(box.value), before, name === "order_by")));
  };
  const extras = h("fieldset", { class: "controls" }, Object.entries(clauses).map(clauseField));
  // A query in JSON holds its own clauses.
  const hideExtras = () => (extras.hidden = extras.disabled = box.value.trimStart().startsWith("{"));
  hideExtras();

  const submit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const link = linkTo("query", Object.fromEntries([...new FormData(controls)].map(([name, value]) => [name, String(value).trim()])));
    if (link === location.hash) dispatchEvent(new HashChangeEvent("hashchange"));
    else location.hash = link;
  };
  const controls = h("form", { class: "card stack", submit, input: hideExtras },
    h("div", { class: "querybox" }, withCompletion(box, (before) => completer.forQuery(before)), h("button", { class: "primary" }, "Run")), extras,
    note("A root, then terms with commas between them: ", h("code", {}, "a=x, b!=y, c>5, d~part, e in (x,y)"), ". Or a query in JSON, as an agent sends it. ↓ shows what can come next."));

  const request = requestOf(parameters);
  const run = async () => resultsOf(api, request, rootOf(asked), await orderingOf(completer, request, asked)).catch((error) => (isOutage(error) ? Promise.reject(error) : failure(error)));
  const results = asked && later(run);
  const refresh = async () => results && redraw(results, h("div", {}, await run()));
  return { title: "Query", content: [h("h1", {}, "Query"), controls, results, later(() => reference(completer, rootOf(asked), request))], refresh };
}
