// What a fetch returns, for the roots and details that have no page of their own.

import { h } from "./dom.js";
import { later } from "./notices.js";
import { linkToThing } from "./routes.js";
import { show } from "./value.js";
import { muted, rawJson } from "./widgets.js";

/** @import { Api } from "./api.js" */
/** @import { Page, Visit } from "./shell.js" */

/** @param {URLSearchParams} parameters */
export function placeOf(parameters) {
  const [cluster, namespace, environment] = ["cluster", "namespace", "environment"].map((name) => parameters.get(name) || undefined);
  return { cluster, namespace, environment };
}

/**
 * @param {Api} api
 * @param {Address} address
 */
async function detailLinks(api, address) {
  const { details } = await api.schema(address.root);
  const link = (/** @type {string} */ detail) =>
    h("a", { href: linkToThing({ ...address, detail }), "aria-current": detail === (address.detail ?? details[0]) && "page" }, detail);
  return details.length > 1 && h("nav", { "aria-label": "Detail" }, details.map(link));
}

/**
 * @param {Visit} visit
 * @returns {Promise<Page>}
 */
export async function thingPage({ api, id: path, parameters }) {
  const [root, ...rest] = path.split("/");
  const address = { root, id: rest.join("/"), detail: parameters.get("detail") || undefined, ...placeOf(parameters) };
  /** @type {JsonObject} */
  const thing = await api.fetch(address);
  return {
    title: address.id,
    content: [
      h("h1", {}, address.id, muted(root)), later(() => detailLinks(api, address)),
      h("section", { class: "card" }, show(thing)), rawJson("What an agent gets", thing),
    ],
  };
}
