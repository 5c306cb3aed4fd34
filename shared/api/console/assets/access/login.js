// The company login: the authorization code flow with PKCE. No refresh token is asked for or kept.

import { Api, ApiError, timeoutMs } from "../api.js";
import { saveSession } from "./session.js";

/** @typedef {{login: Login, state: string, verifier: string, page: string, extraScopes: string[]}} Attempt */

const attemptKey = "rollcall.login.1:" + location.pathname;
const redirectUri = location.origin + location.pathname;

/** @param {Uint8Array} bytes */
function base64url(bytes) {
  return btoa(String.fromCharCode(...bytes)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function randomText() {
  return base64url(crypto.getRandomValues(new Uint8Array(32)));
}

/** The provider of this address, or null where only tokens work. */
export async function findLogin() {
  /** @type {{login: Login | null}} */
  const { login } = await new Api().call("GET", "console/login");
  const home = login?.resource.replace(/mcp$/, "");
  if (home && new URL(home).href !== redirectUri) throw new Error(`it works only at ${home}`);
  return login;
}

/** @param {string[]} extraScopes asked for beside the usual ones */
export async function beginLogin(extraScopes) {
  const login = await findLogin();
  if (!login) throw new Error("Company sign-in is off at this address");
  /** @type {Attempt} */
  const attempt = { login, state: randomText(), verifier: randomText(), page: location.hash, extraScopes };
  sessionStorage.setItem(attemptKey, JSON.stringify(attempt));

  const challenge = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(attempt.verifier)));
  const scopes = new Set([...login.scopes, ...extraScopes.map((scope) => login.scope_prefix + scope)]);
  const address = new URL(login.authorization_endpoint);
  const parameters = {
    response_type: "code", client_id: login.client_id, redirect_uri: redirectUri, resource: login.resource, scope: [...scopes].join(" "),
    state: attempt.state, code_challenge: base64url(challenge), code_challenge_method: "S256",
  };
  for (const [name, value] of Object.entries(parameters)) address.searchParams.set(name, value);
  location.assign(address);
}

export function isLoginAnswer() {
  const answer = new URLSearchParams(location.search);
  return answer.has("code") || answer.has("error");
}

/** Exchanges the provider's code, and loads the page that the person had asked for. */
export async function finishLogin() {
  const answer = new URLSearchParams(location.search);
  /** @type {Attempt | null} */
  const attempt = JSON.parse(sessionStorage.getItem(attemptKey) ?? "null");
  sessionStorage.removeItem(attemptKey);
  history.replaceState(null, "", redirectUri + (attempt?.page ?? ""));
  if (!attempt || answer.get("state") !== attempt.state) throw new Error("That sign-in was not started in this tab. Try again");
  const { login, verifier, extraScopes } = attempt;
  if (answer.has("iss") && answer.get("iss") !== login.issuer) throw new Error(`The answer did not come from ${login.issuer}`);
  const code = answer.get("code");
  if (!code) throw new Error(`The provider refused the sign-in: ${answer.get("error_description") ?? answer.get("error")}`);

  const token = await exchange(login, code, verifier);
  await new Api({ token }).call("GET", "v1/whoami").catch((error) => {
    const refused = error instanceof ApiError && error.status === 401;
    throw refused ? new Error("You signed in, but Rollcall does not accept the provider's token. The server's log says why") : error;
  });
  saveSession({ token, started: Date.now(), extraScopes }, false);
  // The new load has a policy that no longer reaches the provider.
  location.reload();
}

/**
 * @param {Login} login
 * @param {string} code
 * @param {string} verifier
 * @returns {Promise<string>}
 */
async function exchange(login, code, verifier) {
  const body = new URLSearchParams({
    grant_type: "authorization_code", code, code_verifier: verifier, client_id: login.client_id, redirect_uri: redirectUri, resource: login.resource,
  });
  const response = await fetch(login.token_endpoint, { method: "POST", body, redirect: "error", referrerPolicy: "strict-origin", signal: AbortSignal.timeout(timeoutMs) }).catch(() => {
    throw new Error(`The provider's token endpoint cannot be reached. It must allow requests from ${location.origin}`);
  });
  const granted = await response.json().catch(() => ({}));
  if (!granted.access_token) throw new Error(`The provider gave no token: ${granted.error_description ?? granted.error ?? "HTTP " + response.status}`);
  return granted.access_token;
}
