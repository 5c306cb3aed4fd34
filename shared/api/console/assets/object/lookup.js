// Fetches what an address names, and moves to the real address where it named a mark or a row's number.

import { ApiError } from "../api.js";
import { linkToThing, Redirect } from "../routes.js";

/** @import { Api } from "../api.js" */

/**
 * @template {{resolved?: Resolved}} Answer
 * @param {Api} api
 * @param {Address} address
 * @returns {Promise<Answer>}
 */
export async function lookUp(api, address) {
  const isReference = /^[@#]/.test(address.id);
  /** @type {Answer} */
  const answer = await api.fetch(address).catch((error) => {
    const root = isReference && error instanceof ApiError && error.refusal.field === "root" && error.refusal.did_you_mean?.[0];
    throw root ? new Redirect(linkToThing({ root, id: address.id })) : error;
  });
  // A mark means something else to a colleague.
  if (isReference && answer.resolved) throw new Redirect(linkToThing({ ...answer.resolved, root: address.root, detail: address.detail }));
  return answer;
}
