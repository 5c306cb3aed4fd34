// The person's marks on a service. A mark lets them and their agent say @name for it.

import { fill, h } from "../dom.js";
import { form } from "../notices.js";
import { muted, note, textInput } from "../widgets.js";

/** @import { Api } from "../api.js" */
/** @import { Visit } from "../shell.js" */

/** @param {Api} api */
export async function listMarks(api) {
  /** @type {Reply<Mark>} */
  const { rows } = await api.call("GET", "v1/marks");
  return rows;
}

/**
 * @param {Visit} visit
 * @param {string} id
 * @param {{cluster?: string, namespace?: string}} place
 */
export async function marksOf({ api, identity }, id, { cluster, namespace }) {
  const mayWrite = identity.scopes.includes("marks:write");
  const list = h("ul", { class: "marks" });
  const name = textInput({ required: true, "aria-label": "Name of the mark", placeholder: "culprit" });

  async function relist() {
    const marks = (await listMarks(api)).filter((mark) => mark.root === "resource" && mark.id === id);
    fill(list, marks.map((mark) => h("li", {},
      h("code", {}, "@" + mark.name), muted(mark.cluster && " in " + mark.cluster, mark.agent && " by your agent"),
      mayWrite && form({}, () => remove(mark), h("button", { "aria-label": "Remove @" + mark.name }, "Remove")))));
  }

  async function add() {
    await api.call("POST", "v1/marks", { name: name.value.trim(), root: "resource", id, cluster, namespace });
    name.value = "";
    await relist();
  }

  /** @param {Mark} mark */
  async function remove(mark) {
    await api.call("DELETE", "v1/marks/" + encodeURIComponent(mark.name));
    await relist();
    name.focus();
  }

  await relist();
  const adding = mayWrite ? form({ class: "controls" }, add, name, h("button", {}, "Mark")) : note("Adding a mark takes the scope marks:write.");
  return [h("h3", {}, "Marks ", muted("for you and your agent to point with")), list, adding];
}
