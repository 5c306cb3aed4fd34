// Where the credential is kept: in this tab, or on this device if the person asks for that.

/** @typedef {{token: string, started: number, extraScopes?: string[]}} Session Only a company login has extraScopes. */

// Tenants share an origin, and must not share a session. The number is the format's version.
const key = "rollcall.session.1:" + location.pathname;

/** @returns {Session | null} */
export function savedSession() {
  return JSON.parse(sessionStorage.getItem(key) ?? localStorage.getItem(key) ?? "null");
}

/**
 * @param {Session} session
 * @param {boolean} lasting
 */
export function saveSession(session, lasting) {
  forgetSession();
  (lasting ? localStorage : sessionStorage).setItem(key, JSON.stringify(session));
}

export function forgetSession() {
  sessionStorage.removeItem(key);
  localStorage.removeItem(key);
}
