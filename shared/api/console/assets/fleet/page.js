// The fleet at a glance: what is failing, and every service in every cluster.

import { isDenied } from "../api.js";
import { fill, h } from "../dom.js";
import { counted } from "../format.js";
import { failure } from "../notices.js";
import { linkTo } from "../routes.js";
import { checkbox, field, section, textInput } from "../widgets.js";
import { Grid, legend } from "./grid.js";
import { loadMatrix, nameOf } from "./matrix.js";
import { ProblemList } from "./problems.js";

/** @import { Api } from "../api.js" */
/** @import { Matrix } from "./matrix.js" */
/** @import { Page, Visit } from "../shell.js" */

const typingPauseMs = 250;

/**
 * A choice among a facet's values, which are read while the page is already in use.
 * @param {Api} api
 * @param {string} facet
 * @param {string} chosen
 */
function choice(api, facet, chosen) {
  const options = (/** @type {string[]} */ values) =>
    [...new Set(["", chosen, ...values])].sort().map((value) => h("option", { value, selected: value === chosen }, value || "All"));
  const select = h("select", { name: facet }, options([]));
  /** @type {Promise<Record<string, string | null>[]>} */
  const groups = api.all({ from: "resource", aggregate: { group_by: [facet] } });
  // The grid asks the same root, and reports a failure.
  groups.then((rows) => fill(select, options(rows.map((row) => row[facet] ?? ""))), () => {});
  return select;
}

/**
 * @param {Visit} visit
 * @returns {Promise<Page>}
 */
export async function fleetPage({ api, parameters }) {
  const given = (/** @type {string} */ name) => parameters.get(name) ?? "";
  const controls = h("form", { class: "controls", input: onInput, submit: (/** @type {Event} */ event) => event.preventDefault() },
    field("Service", textInput({ type: "search", name: "service", value: given("service"), placeholder: "Name contains" })),
    field("Cluster", textInput({ type: "search", name: "cluster", value: given("cluster"), placeholder: "Name contains" })),
    field("Environment", choice(api, "environment", given("environment"))),
    field("Owner", choice(api, "owner", given("owner"))),
    checkbox("Only in trouble", { name: "trouble", value: "yes", checked: parameters.has("trouble") }));
  const filters = () => Object.fromEntries([...new FormData(controls)].map(([name, value]) => [name, String(value).trim()]));
  const scope = () => {
    const { cluster, environment, owner } = filters();
    return { cluster, environment, owner };
  };

  const problems = new ProblemList(api);
  const loadProblems = () => problems.load(scope(), filters().service);
  const grid = new Grid();
  const tally = h("span", { class: "muted", role: "status" });
  const outcome = h("div", { "aria-busy": "true" });
  /** @type {Matrix | undefined} */
  let matrix;
  let latestLoad = 0;
  const pauses = { service: 0, scope: 0 };

  function showRows() {
    if (!matrix) {
      fill(tally);
      return grid.hide();
    }
    const { service, trouble } = filters();
    const rows = matrix.rows.filter((row) => nameOf(row).name.toLowerCase().includes(service.toLowerCase()) && (!trouble || row.troubled));
    fill(tally, rows.length < matrix.rows.length && `${rows.length} of `, counted(matrix.rows.length, "service"), " in ", counted(matrix.columns.length, "cluster"));
    grid.show(matrix, rows);
  }

  async function load() {
    const thisLoad = ++latestLoad;
    // A credential may be narrowed to one of the two roots.
    const results = await Promise.allSettled([loadProblems(), loadMatrix(api, scope())]);
    if (thisLoad !== latestLoad) return;
    const [, loaded] = results;
    if (loaded.status === "fulfilled") await loaded.value.readCells(grid.rowsInView(loaded.value)).catch(() => {});
    if (thisLoad !== latestLoad) return;
    matrix = loaded.status === "fulfilled" ? loaded.value : matrix;
    fill(outcome, loaded.status === "rejected" && failure(loaded.reason));
    outcome.ariaBusy = null;
    showRows();
    for (const result of results) if (result.status === "rejected" && !isDenied(result.reason)) throw result.reason;
  }

  /** Each part shows its own failure. Rows of another filter must not stay beside it. */
  function loadAnew() {
    matrix = undefined;
    load().catch(() => {});
  }

  /** @param {Event} event */
  function onInput(event) {
    history.replaceState(null, "", linkTo("", filters()));
    const { name } = /** @type {HTMLInputElement} */ (event.target);
    if (name === "trouble") {
      showRows();
    } else if (name === "service") {
      showRows();
      clearTimeout(pauses.service);
      pauses.service = setTimeout(() => loadProblems().catch(() => {}), typingPauseMs);
    } else {
      outcome.ariaBusy = "true";
      clearTimeout(pauses.scope);
      pauses.scope = setTimeout(loadAnew, typingPauseMs);
    }
  }

  fill(tally, "Loading…");
  loadAnew();
  const services = section(["Services", tally], outcome, grid.element, legend());
  return { title: "Fleet", content: [h("div", { class: "heading" }, h("h1", {}, "Fleet"), controls), problems.element, services], refresh: load };
}
