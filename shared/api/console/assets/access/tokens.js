// Minting, listing and revoking tokens. A secret is shown once, and kept nowhere.

import { fill, h } from "../dom.js";
import { form, later } from "../notices.js";
import { redraw } from "../position.js";
import { badge, checkbox, copyable, field, muted, note, section, table, textInput, when } from "../widgets.js";
import { describeLimits, unmatchedLimits } from "./limits.js";

/** @import { Visit } from "../shell.js" */

const readScopes = ["operations:read", "catalog:read", "repositories:read"];

/** @param {FormData} values */
function tokenRequest(values) {
  const text = (/** @type {string} */ name) => String(values.get(name)).trim();
  const list = (/** @type {string} */ name) => text(name).split(/[\s,]+/).filter(Boolean);
  const scopes = values.getAll("scopes").map(String);
  // The server would take no scopes to mean the default ones.
  if (scopes.length === 0) throw new Error("Choose at least one scope");
  return { name: text("name"), scopes, expires_in: text("expires_in"), clusters: list("clusters"), namespaces: list("namespaces") };
}

export class Tokens {
  #secret = h("div", { role: "status" });
  /** The id of the token whose secret is on the page. */
  #secretOf = "";
  #list = h("div");

  /** @param {Visit} visit */
  constructor({ api, identity }) {
    this.api = api;
    this.identity = identity;
    this.mayWrite = identity.login || identity.scopes.includes("admin:write");
    this.mayList = this.mayWrite || identity.scopes.includes("admin:read");
  }

  mintSection() {
    const elsewhere = [note("Minting takes a company login, or a token with admin:write. Where the store is, run:"), copyable("rollcall token create")];
    return section("Mint a token", this.mayWrite ? [this.#mintForm(), this.#secret] : elsewhere);
  }

  listSection() {
    if (this.mayList) fill(this.#list, later(() => this.#table()));
    return this.mayList && section("Tokens", this.#list);
  }

  async refresh() {
    if (this.mayList) redraw(this.#list, h("div", {}, await this.#table()));
  }

  #mintForm() {
    const name = textInput({ name: "name", required: true, placeholder: "What it is for" });
    const send = async (/** @type {FormData} */ values) => {
      fill(this.#secret);
      /** @type {Token & {token: string}} */
      const minted = await this.api.call("POST", "v1/tokens", tokenRequest(values));
      // A name is required, so the second half of a double click mints nothing.
      [name.value, this.#secretOf] = ["", minted.id];
      const warnings = h("div");
      fill(this.#secret, h("p", { class: "notice good" }, "Copy the token now. It is not shown again."),
        h("p", {}, h("strong", {}, minted.name), ` (${minted.id}) is for ${describeLimits(minted.narrow) || "all clusters and namespaces"}.`), copyable(minted.token), warnings);
      fill(warnings, await unmatchedLimits(this.api, minted.narrow ?? {}));
      await this.refresh();
    };
    const scopes = this.identity.scopes.map((value) => checkbox(value, { name: "scopes", value, checked: readScopes.includes(value) }));
    return form({ class: "stack" }, send,
      h("div", { class: "controls" },
        field("Name", name), field("Expires in", textInput({ name: "expires_in", placeholder: this.identity.login ? "30d" : "12h, 30d, or empty" }))),
      h("fieldset", {}, h("legend", {}, "Scopes, of those that you hold"), scopes),
      h("div", { class: "controls" },
        field("Only these clusters", textInput({ name: "clusters", placeholder: "All" })),
        field("Only these namespaces", textInput({ name: "namespaces", placeholder: "All" }))),
      h("div", {}, h("button", { class: "primary" }, "Mint the token")));
  }

  async #table() {
    /** @type {{tokens: Token[] | null}} */
    const { tokens } = await this.api.call("GET", "v1/tokens");
    const isExpired = (/** @type {Token} */ { expires }) => expires && Date.parse(expires) <= Date.now();
    if (!tokens?.some((token) => token.id === this.#secretOf)) fill(this.#secret);
    if (!tokens?.length) return note("You have no tokens.");
    return table(["Name", "Id", "For", "Scopes", "Limited to", "Last used", "Expires", ""], tokens.map((token) => [
      h("span", { class: "wraps" }, token.name, " ", token.id === this.identity.credential && badge("in use here"), isExpired(token) && badge("expired")),
      h("code", {}, token.id), h("span", { class: "wraps" }, token.person_name ?? token.person), h("span", { class: "long" }, token.scopes.join(", ")),
      h("span", { class: "wraps" }, token.source ?? describeLimits(token.narrow)), when(token.last_used) ?? muted("never"), when(token.expires) ?? muted("never"),
      this.mayWrite && form({}, () => this.#revoke(token), h("button", { "aria-label": "Revoke " + token.name }, "Revoke")),
    ]), "stacks");
  }

  /** @param {Token} token */
  async #revoke({ id, name }) {
    const harm = id === this.identity.credential ? "You are signed in with it, and will be signed out." : "Whatever uses it stops working.";
    if (!confirm(`Revoke the token "${name}" (${id})? ${harm}`)) return;
    await this.api.call("DELETE", "v1/tokens/" + encodeURIComponent(id));
    await this.refresh();
  }
}
