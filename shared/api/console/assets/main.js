// Starts the console: finishes a sign-in, or shows the pages to whoever is signed in.

import { beginLogin, finishLogin, isLoginAnswer } from "./access/login.js";
import { forgetSession, savedSession } from "./access/session.js";
import { showSignIn } from "./access/signin.js";
import { Api, ApiError } from "./api.js";
import { fill, h } from "./dom.js";
import { failure } from "./notices.js";
import { Shell } from "./shell.js";
import { button } from "./widgets.js";

/** @import { Session } from "./access/session.js" */

/** A login that is refused sooner than this did not expire, and signing in again would only loop. */
const shortestLoginMs = 30_000;

/** @param {Session} session */
async function expire(session) {
  forgetSession();
  if (session.extraScopes && Date.now() - session.started > shortestLoginMs) await beginLogin(session.extraScopes).catch(showSignIn);
  else showSignIn(new Error("Your credential has expired, or was revoked"));
}

/** @param {Session} session */
async function showPages(session) {
  try {
    /** @type {Identity} */
    const identity = await new Api({ token: session.token }).call("GET", "v1/whoami");
    new Shell(session.token, identity, () => expire(session)).start();
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) await expire(session);
    else fill(document.body, h("main", { class: "signin" }, failure(error), button("Try again", () => location.reload())));
  }
}

const session = savedSession();
if (isLoginAnswer()) finishLogin().catch(showSignIn);
else if (session) showPages(session);
else showSignIn();
