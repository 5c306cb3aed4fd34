// The fleet at a glance: what is failing, and every service in every cluster.

import { isDenied } from "../api.js";
import { fill, h } from "../dom.js";
import { counted } from "../format.js";
import { failure } from "../notices.js";
import { everywhere } from "../place.js";
import { currentRoute, linkTo, replaceAddress } from "../routes.js";
import { checkbox, field, section, textInput } from "../widgets.js";
import { Grid, legend } from "./grid.js";
import { loadMatrix, nameOf } from "./matrix.js";
import { ProblemList } from "./problems.js";

/** @import { Api } from "../api.js" */
/** @import { Matrix, Scope } from "./matrix.js" */
/** @import { Page, Visit } from "../shell.js" */

const typingPauseMs = 250;

/**
 * A choice among a facet's values, which are read while the page is already in use.
 * @param {Api} api
 * @param {string} facet
 * @param {string} chosen
 */
function choice(api, facet, chosen = "") {
  const element = h("select", { name: facet });
  let offered = "";
  const offer = (/** @type {string[]} */ values, /** @type {string} */ selected) => {
    const all = [...new Set(["", selected, ...values])].sort();
    if (offered !== (offered = JSON.stringify(all))) fill(element, all.map((value) => h("option", { value, selected: value === selected }, value || "All")));
  };
  offer([], chosen);
  const load = async () => {
    /** @type {Record<string, string | null>[]} */
    const rows = await api.all({ from: "resource", aggregate: { group_by: [facet] } });
    offer(rows.map((row) => row[facet] ?? ""), element.value);
  };
  // The grid asks the same root, and reports a failure.
  return { element, load: () => load().catch(() => {}) };
}

/**
 * Text that is a cluster's whole name means that cluster alone, and not those whose names start alike.
 * @param {Api} api
 * @param {string} text
 */
async function clustersNamed(api, text) {
  if (!text) return {};
  const reply = await api.queryIfAllowed({ from: "cluster", where: { name: text }, limit: 1 });
  return reply?.total === 0 ? { clusters: text } : { cluster: text };
}

/**
 * @param {Visit} visit
 * @returns {Promise<Page>}
 */
export async function fleetPage({ api, parameters, place }) {
  const [environments, owners] = [choice(api, "environment", place.environment), choice(api, "owner", place.owner)];
  const controls = h("form", { class: "controls", input: onInput, submit: (/** @type {Event} */ event) => event.preventDefault() },
    field("Service", textInput({ type: "search", name: "service", value: parameters.get("service") ?? "", placeholder: "Name contains" })),
    field("Cluster", textInput({ type: "search", name: "cluster", value: place.cluster ?? parameters.get("clusters") ?? "", placeholder: "Name, or a part" })),
    field("Environment", environments.element), field("Owner", owners.element),
    checkbox("Only in trouble", { name: "trouble", value: "yes", checked: !/^(no|false|off|0)$/i.test(parameters.get("trouble") ?? "no") }));
  const filters = () => Object.fromEntries([...new FormData(controls)].map(([name, value]) => [name, String(value).trim()]));
  /** @type {Scope} what the rows in view were read for */
  let scope = place;
  const showAddress = () => {
    const { service, trouble } = filters();
    // The person may have followed a link while the cluster's name was being looked up.
    if (currentRoute().page === "") replaceAddress(linkTo("", { ...everywhere, ...scope, service, trouble }));
  };

  const problems = new ProblemList(api);
  const loadProblems = () => problems.load(scope, filters().service.replace(/.*\//, ""));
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
    const rows = matrix.rows.filter((row) => (service.includes("/") ? row.id : nameOf(row).name).toLowerCase().includes(service.toLowerCase()) && (!trouble || row.troubled));
    fill(tally, rows.length < matrix.rows.length && `${rows.length} of `, counted(matrix.rows.length, "service"), " in ", counted(matrix.columns.length, "cluster"));
    grid.show(matrix, rows);
  }

  async function load() {
    const thisLoad = ++latestLoad;
    const { cluster, environment, owner } = filters();
    const named = await clustersNamed(api, cluster).catch(() => ({ cluster }));
    if (thisLoad !== latestLoad || api.options.signal?.aborted) return;
    scope = { ...named, environment: environment || undefined, owner: owner || undefined };
    showAddress();
    // A credential may be narrowed to one of the two roots.
    const results = await Promise.allSettled([loadProblems(), loadMatrix(api, scope)]);
    if (thisLoad !== latestLoad) return;
    const [, loaded] = results;
    if (loaded.status === "fulfilled") await loaded.value.readCells(grid.rowsInView(loaded.value)).catch(() => {});
    if (thisLoad !== latestLoad) return;
    matrix = loaded.status === "fulfilled" ? loaded.value : matrix;
    fill(outcome, loaded.status === "rejected" && !matrix && failure(loaded.reason));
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
    showAddress();
    grid.rewind();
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
  const loadChoices = () => Promise.all([environments.load(), owners.load()]);
  loadAnew();
  loadChoices();
  const services = section(["Services", tally], outcome, grid.element, legend());
  return { title: "Fleet", content: [h("div", { class: "heading" }, h("h1", {}, "Fleet"), controls), problems.element, services], refresh: () => Promise.all([load(), loadChoices()]) };
}
