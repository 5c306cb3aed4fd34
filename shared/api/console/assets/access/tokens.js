// Minting, listing and revoking tokens. A secret is shown once, and kept nowhere.

import { fill, h } from "../dom.js";
import { form, later } from "../notices.js";
import { show } from "../value.js";
import { checkbox, copyable, field, muted, note, section, table, textInput, when } from "../widgets.js";

/** @import { Api } from "../api.js" */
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

/**
 * @param {Visit} visit
 * @param {() => void} onMinted
 */
function mintForm({ api, identity }, onMinted) {
  const secret = h("div", { role: "status" });
  const send = async (/** @type {FormData} */ values) => {
    /** @type {{token: string}} */
    const minted = await api.call("POST", "v1/tokens", tokenRequest(values));
    fill(secret, h("p", { class: "notice good" }, "Copy the token now. It is not shown again."), copyable(minted.token));
    onMinted();
  };
  const scopes = identity.scopes.map((value) => checkbox(value, { name: "scopes", value, checked: readScopes.includes(value) }));
  return [form({ class: "stack" }, send,
    h("div", { class: "controls" },
      field("Name", textInput({ name: "name", required: true, placeholder: "What it is for" })),
      field("Expires in", textInput({ name: "expires_in", placeholder: identity.login ? "30d" : "12h, 30d, or empty" }))),
    h("fieldset", {}, h("legend", {}, "Scopes, of those that you hold"), scopes),
    h("div", { class: "controls" },
      field("Only these clusters", textInput({ name: "clusters", placeholder: "All" })),
      field("Only these namespaces", textInput({ name: "namespaces", placeholder: "All" }))),
    h("div", {}, h("button", { class: "primary" }, "Mint the token"))), secret];
}

/**
 * @param {Api} api
 * @param {(() => void) | null} onRevoked null for someone who may not revoke
 */
async function tokenTable(api, onRevoked) {
  /** @type {{tokens: Token[] | null}} */
  const { tokens } = await api.call("GET", "v1/tokens");
  if (!tokens?.length) return note("You have no tokens.");
  const revoke = async (/** @type {Token} */ token) => {
    if (!confirm(`Revoke the token ${token.id}? Whatever uses it stops working.`)) return;
    await api.call("DELETE", "v1/tokens/" + encodeURIComponent(token.id));
    onRevoked?.();
  };
  return table(["Name", "Id", "For", "Scopes", "Limited to", "Last used", "Expires", ""], tokens.map((token) => [
    token.name, h("code", {}, token.id), token.person_name ?? token.person, h("span", { class: "long" }, token.scopes.join(", ")), token.source ?? show(token.narrow),
    when(token.last_used) ?? muted("never"), when(token.expires) ?? muted("never"),
    onRevoked && form({}, () => revoke(token), h("button", { "aria-label": "Revoke " + token.name }, "Revoke")),
  ]));
}

/** @param {Visit} visit */
export function tokenSections(visit) {
  const { login, scopes } = visit.identity;
  const mayWrite = login || scopes.includes("admin:write");
  const holder = h("div");
  const relist = () => fill(holder, later(() => tokenTable(visit.api, mayWrite ? relist : null)));
  const mayList = mayWrite || scopes.includes("admin:read");
  if (mayList) relist();
  const elsewhere = [note("Minting takes a company login, or a token with admin:write. Where the store is, run:"), copyable("rollcall token create")];
  return { mint: section("Mint a token", mayWrite ? mintForm(visit, relist) : elsewhere), list: mayList && section("Tokens", holder) };
}
