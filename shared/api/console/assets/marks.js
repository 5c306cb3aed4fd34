// The person's marks. A mark lets them and their agent say @name for a thing.

import { fill, h } from "./dom.js";
import { form } from "./notices.js";
import { everywhere, nameOfPlace } from "./place.js";
import { linkToThing } from "./routes.js";
import { muted, note, section, textInput } from "./widgets.js";

/** @import { Page, Visit } from "./shell.js" */

/**
 * The marks on one thing, with a form to add another, or else all marks.
 * @param {Visit} visit
 * @param {Address} [address]
 */
async function markList({ api, identity }, address) {
  const mayWrite = identity.scopes.includes("marks:write");
  const list = h("ul", { class: "marks", tabindex: -1 });
  const name = textInput({ required: true, "aria-label": "Name of the mark", placeholder: "culprit" });

  /** @param {Mark} mark */
  function item(mark) {
    const { root, id } = mark;
    const target = root && id ? h("a", { href: linkToThing({ ...mark, root, id }, nameOfPlace(mark) ? {} : everywhere) }, id) : muted("no longer there, or hidden from you");
    return h("li", {}, h("code", {}, "@" + mark.name), !address && target, muted(nameOfPlace(mark) && " in " + nameOfPlace(mark), mark.agent && " by your agent"),
      mayWrite && form({}, () => remove(mark), h("button", { "aria-label": "Remove @" + mark.name }, "Remove")));
  }

  async function relist() {
    /** @type {Reply<Mark>} */
    const { rows } = await api.call("GET", "v1/marks");
    const marks = rows.filter((mark) => !address || (mark.root === address.root && mark.id === address.id));
    fill(list, marks.map(item), !address && marks.length === 0 && h("li", {}, muted("You have none. Add one on the page of a service or an object.")));
  }

  async function add() {
    await api.call("POST", "v1/marks", { ...address, name: name.value.trim() });
    name.value = "";
    await relist();
  }

  /** @param {Mark} mark */
  async function remove(mark) {
    await api.call("DELETE", "v1/marks/" + encodeURIComponent(mark.name));
    await relist();
    (address ? name : list).focus();
  }

  await relist();
  return [list, mayWrite ? address && form({ class: "controls" }, add, name, h("button", {}, "Mark")) : note("Adding or removing a mark takes the scope marks:write.")];
}

/**
 * @param {Visit} visit
 * @param {Address} address
 */
export async function marksOf(visit, address) {
  return !visit.place.at && [h("h3", {}, "Marks ", muted("for you and your agent to point with")), ...(await markList(visit, address))];
}

/**
 * @param {Visit} visit
 * @returns {Promise<Page>}
 */
export async function marksPage(visit) {
  return { title: "Marks", content: [h("h1", {}, "Marks"), section("For you and your agent to point with", await markList(visit))] };
}
