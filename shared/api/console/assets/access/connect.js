// The page that connects a client, with the configurations that `rollcall connect` prints.

import { fill, h } from "../dom.js";
import { later } from "../notices.js";
import { copyable, field, note, section } from "../widgets.js";
import { Tokens } from "./tokens.js";

/** @import { Page, Visit } from "../shell.js" */

/** @param {Visit} visit */
async function clientChooser({ api }) {
  /** @type {{url: string, clients: ClientSetup[]}} */
  const { url, clients } = await api.call("GET", "console/clients");
  const client = h("select", { change: draw }, clients.map(({ name }) => h("option", {}, name)));
  const way = h("select", { change: draw }, h("option", {}, "Company login"), h("option", {}, "Token"));
  const wayField = field("Signs in by", way);
  const setup = h("div");

  function draw() {
    const { file, with_token, with_login, redirects = [] } = clients[client.selectedIndex];
    const byLogin = (way.selectedIndex === 0 || !with_token) && with_login;
    wayField.hidden = !with_login || !with_token;
    fill(setup, h("p", {}, `Put this in ${file}.`), copyable(byLogin || with_token),
      byLogin ? note("The identity provider must allow the redirect to ", redirects.join(" and "), ".")
        : note("It holds no token: the client reads ", h("code", {}, "ROLLCALL_TOKEN"), " from its environment, or asks for one."));
  }
  draw();
  return [h("p", {}, "The MCP endpoint is ", h("code", {}, url), "."), h("div", { class: "controls" }, field("Client", client), wayField), setup];
}

/**
 * @param {Visit} visit
 * @returns {Promise<Page>}
 */
export async function connectPage(visit) {
  const tokens = new Tokens(visit);
  const clients = section("Connect a client", later(() => clientChooser(visit)));
  return { title: "Connect", content: [h("h1", {}, "Connect"), h("div", { class: "columns" }, clients, tokens.mintSection()), tokens.listSection()], refresh: () => tokens.refresh() };
}
