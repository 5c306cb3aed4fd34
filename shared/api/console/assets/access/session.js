// The session: kept in this tab, or on this device if the person asks for that. Signing out ends it in every tab.

/** @typedef {{token: string, started: number, extraScopes?: string[]}} Session Only a company login has extraScopes. */

// Tenants share an origin, and must not share a session. The number is the format's version.
const key = "rollcall.session.1:" + location.pathname;
/** When the person last signed out. A tab that slept through it, or is restored later, learns of it here. */
const signOutKey = "rollcall.signout.1:" + location.pathname;
const messageKey = "rollcall.message.1:" + location.pathname;

/** @type {Session | null} the one that this tab is using */
let inUse = null;

/**
 * @param {Storage} storage
 * @returns {Session | null}
 */
function sessionIn(storage) {
  return JSON.parse(storage.getItem(key) ?? "null");
}

export function savedSession() {
  const signedOut = localStorage.getItem(signOutKey);
  if (signedOut && (sessionIn(sessionStorage)?.started ?? Infinity) <= Number(signedOut)) sessionStorage.removeItem(key);
  return sessionIn(sessionStorage) ?? sessionIn(localStorage);
}

/**
 * @param {Session} session
 * @param {boolean} lasting
 */
export function saveSession(session, lasting) {
  // The clock may have been set back since.
  const started = Math.max(session.started, Number(localStorage.getItem(signOutKey)) + 1);
  (lasting ? sessionStorage : localStorage).removeItem(key);
  (lasting ? localStorage : sessionStorage).setItem(key, JSON.stringify({ ...session, started }));
}

/**
 * Forgets a session that has ended, and leaves a newer one alone.
 * @param {Session} session
 */
export function forgetSession(session) {
  inUse = null;
  for (const storage of [sessionStorage, localStorage]) if (sessionIn(storage)?.token === session.token) storage.removeItem(key);
}

export function signOut() {
  localStorage.setItem(signOutKey, String(Date.now()));
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(key);
  location.reload();
}

/** Starts this tab afresh when another signs in or out. */
export function watchSession() {
  inUse = savedSession();
  const check = () => {
    if (savedSession()?.token === inUse?.token) return;
    document.body.replaceChildren();
    location.reload();
  };
  addEventListener("storage", check);
  addEventListener("pageshow", (event) => event.persisted && check());
}

/** @param {string} message to show once the person has signed in again */
export function leaveMessage(message) {
  sessionStorage.setItem(messageKey, message);
}

export function takeMessage() {
  const message = sessionStorage.getItem(messageKey);
  sessionStorage.removeItem(messageKey);
  return message;
}
