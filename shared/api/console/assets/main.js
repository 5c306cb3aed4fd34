// Starts the console: finishes a sign-in, or shows the pages to whoever is signed in.

import { beginLogin, finishLogin, isLoginAnswer } from "./access/login.js";
import { forgetSession, leaveMessage, savedSession, signOut, watchSession } from "./access/session.js";
import { showSignIn } from "./access/signin.js";
import { Api, ApiError } from "./api.js";
import { fill, h } from "./dom.js";
import { failure } from "./notices.js";
import { Shell } from "./shell.js";
import { button, note } from "./widgets.js";

/** @import { Session } from "./access/session.js" */
/** @import { Child } from "./dom.js" */

/** A login that is refused sooner than this did not expire, and signing in again would only loop. */
const shortestLoginMs = 30_000;

/** @param {Child[]} children */
function showAlone(...children) {
  fill(document.body, h("main", { class: "signin card" }, h("h1", { class: "brand" }, "Rollcall"), ...children));
}

/** @param {Session} session */
async function expire(session) {
  forgetSession(session);
  if (savedSession()) location.reload();
  else if (session.extraScopes && Date.now() - session.started > shortestLoginMs) {
    showAlone(note("Your login has ended. Signing in again…"));
    await beginLogin(session.extraScopes).catch(showSignIn);
  } else showSignIn(new Error("Your credential has expired, or was revoked"));
}

/** @param {Identity} identity */
function whyNoAccess({ subject, roles, scopes }) {
  if (scopes?.some((scope) => scope !== "ingest:write")) return null;
  if (scopes?.length) return "No access: this token can only push. Sign in with one that reads";
  return `No access: ask an admin. You are signed in as ${subject}, ${roles?.length ? "but the provider gave your login none of Rollcall's scopes" : "who has no role here"}`;
}

/** @param {Session} session */
async function showPages(session) {
  try {
    /** @type {Identity} */
    const identity = await new Api({ token: session.token }).call("GET", "v1/whoami");
    const refusal = whyNoAccess(identity);
    if (refusal) return showAlone(failure(refusal), button("Sign out", signOut));
    const shell = new Shell(identity, {
      token: session.token,
      onExpired: (wasWrite) => {
        shell.stop();
        if (wasWrite) leaveMessage("Your last change was not saved, because your sign-in had ended. Make it again");
        expire(session);
      },
    });
    shell.start(signOut);
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) await expire(session);
    else showAlone(failure(error), button("Try again", () => location.reload()), button("Sign out", signOut));
  }
}

const session = savedSession();
showAlone(h("div", { "aria-busy": "true" }, note("Signing in…")));
watchSession();
if (isLoginAnswer()) finishLogin().catch(showSignIn);
else if (session) showPages(session);
else showSignIn();
