// The page for someone who is not signed in. The address stays, so a shared link opens afterwards.

import { Api, ApiError } from "../api.js";
import { fill, h } from "../dom.js";
import { failure, form, later } from "../notices.js";
import { checkbox, field, note, textInput } from "../widgets.js";
import { beginLogin, findLogin } from "./login.js";
import { saveSession } from "./session.js";

const extraRights = {
  "Add and remove marks": "marks:write",
  "Mint tokens for agents that propose": "proposals:write",
  "Administer the tenant": "admin:read admin:write",
};

async function companyForm() {
  try {
    if (!(await findLogin())) return null;
  } catch (error) {
    return h("p", { class: "notice warn" }, `Company sign-in is not available: ${error instanceof Error ? error.message : error}`);
  }
  return form({ class: "stack company" }, (values) => beginLogin(values.getAll("scopes").flatMap((scopes) => String(scopes).split(" "))),
    h("button", { class: "primary" }, "Sign in with your company login"),
    h("details", {}, h("summary", {}, "Ask for more than reading"), Object.entries(extraRights).map(([label, value]) => checkbox(label, { name: "scopes", value }))));
}

/** @param {FormData} values */
async function useToken(values) {
  const token = String(values.get("token")).trim().replace(/^Bearer\s+/i, "");
  if (!/^[!-~]+$/.test(token)) throw new Error("That is not a token: it is empty, or holds a space or a character that no token has");
  await new Api({ token }).call("GET", "v1/whoami").catch((error) => {
    throw error instanceof ApiError && error.status === 401 ? new Error("That token is not valid here. It may have expired, or been revoked") : error;
  });
  saveSession({ token, started: Date.now() }, values.has("lasting"));
  location.reload();
}

/** @param {unknown} [error] why the person is here again */
export function showSignIn(error) {
  document.title = "Sign in · Rollcall";
  const token = textInput({ type: "password", name: "token", required: true });
  fill(document.body, h("main", { class: "signin card" },
    h("h1", { class: "brand" }, "Rollcall"),
    error ? failure(error) : null,
    later(companyForm),
    form({ class: "stack" }, useToken, field("Token", token), checkbox("Stay signed in on this device", { name: "lasting" }), h("button", {}, "Sign in with the token")),
    note(h("code", {}, "rollcall serve"), " prints where its token is, and ", h("code", {}, "rollcall token create"), " makes another.")));
  token.focus();
}
