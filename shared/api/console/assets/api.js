// Calls to the REST routes. Addresses are relative, so they follow a tenant's or a stage's path.

import { searchOf } from "./routes.js";

/** The most rows that a reply may hold. */
export const maxLimit = 500;

/** A server that hangs must not leave a page looking current. */
export const timeoutMs = 20_000;
/** These roots are not read from sources, so they have no past. */
const timeless = ["audit", "proposal"];

export class ApiError extends Error {
  /**
   * @param {number} status 0 if nothing answered
   * @param {Refusal} refusal
   */
  constructor(status, refusal) {
    super(refusal.message);
    this.status = status;
    this.refusal = refusal;
  }
}

/**
 * Whether an error only says that this credential may not read there.
 * @param {unknown} error
 */
export function isDenied(error) {
  return error instanceof ApiError && (error.status === 403 || error.refusal.code === "unknown_root");
}

/**
 * Whether an error says nothing of what was asked, only that no answer can be had now.
 * @param {unknown} error
 */
export function isOutage(error) {
  return error instanceof ApiError && (error.status === 0 || error.status === 429 || error.status >= 500);
}

/**
 * @typedef {object} ApiOptions
 * @property {string} [token]
 * @property {AbortSignal} [signal]
 * @property {string} [at] the moment that queries and fetches are about
 * @property {(coverage: Coverage) => void} [onCoverage]
 * @property {(wasWrite: boolean) => void} [onExpired]
 */

export class Api {
  /** @type {Map<string, string>} the latest answer to each call, for telling whether a page has changed */
  #heard = new Map();
  /** @type {ApiError | undefined} the last one met, even if a part of the page has shown it and gone on */
  outage;

  /** @param {ApiOptions} options */
  constructor(options = {}) {
    this.options = options;
  }

  /**
   * @template Answer
   * @param {string} method
   * @param {string} path
   * @param {JsonObject | string} [body]
   * @returns {Promise<Answer>}
   */
  async call(method, path, body) {
    const { token, signal, onCoverage, onExpired } = this.options;
    const headers = new Headers({ Accept: "application/json" });
    if (token) headers.set("Authorization", "Bearer " + token);
    if (body) headers.set("Content-Type", "application/json");
    const text = typeof body === "object" ? JSON.stringify(body) : body;
    const patience = new AbortController();
    const timer = setTimeout(() => patience.abort(), timeoutMs);
    const response = await fetch(path, { method, headers, body: text, signal: AbortSignal.any(signal ? [signal, patience.signal] : [patience.signal]) }).catch(() => null);
    const answer = await response?.json().catch(() => null);
    clearTimeout(timer);
    signal?.throwIfAborted();
    if (!response || patience.signal.aborted) {
      throw (this.outage = new ApiError(0, { code: "unavailable", message: patience.signal.aborted ? "Rollcall does not answer" : "Rollcall cannot be reached" }));
    }
    this.#heard.set(path + text, JSON.stringify({ ...answer, coverage: answer?.coverage?.stale }));

    const coverage = answer?.coverage ?? answer?.error?.coverage;
    if (coverage) onCoverage?.(coverage);
    if (response.ok && answer) return answer;
    if (response.status === 401) onExpired?.(method !== "GET" && path !== "v1/query");
    // A gateway writes some refusals itself, in its own shape.
    const refusal = answer?.error?.message ? answer.error : { code: "unavailable", message: answer?.message ?? `the server answered HTTP ${response.status}` };
    const error = new ApiError(response.status, refusal);
    throw isOutage(error) ? (this.outage = error) : error;
  }

  /** @param {Api} other */
  heardTheSameAs(other) {
    return !other.outage && this.#heard.size === other.#heard.size && [...this.#heard].every(([call, answer]) => other.#heard.get(call) === answer);
  }

  /** @param {Json} root */
  #momentFor(root) {
    return timeless.includes(String(root)) ? undefined : this.options.at;
  }

  /**
   * @template Row
   * @param {JsonObject | string} request
   * @returns {Promise<Reply<Row>>}
   */
  query(request) {
    return this.call("POST", "v1/query", typeof request === "string" ? request : { at: this.#momentFor(request.from), ...request });
  }

  /**
   * @template Row
   * @param {JsonObject} request
   * @returns {Promise<Reply<Row> | null>} null for a root that this credential may not read
   */
  queryIfAllowed(request) {
    return this.query(request).catch((error) => (isDenied(error) ? null : Promise.reject(error)));
  }

  /**
   * Follows a query's cursor to its end.
   * @template Row
   * @param {JsonObject} request
   * @returns {Promise<Row[]>}
   */
  async all(request) {
    const rows = [];
    let cursor;
    do {
      /** @type {Reply<Row>} */
      const reply = await this.query({ ...request, limit: maxLimit, cursor });
      rows.push(...reply.rows);
      cursor = reply.next_cursor;
    } while (cursor);
    return rows;
  }

  /**
   * @template Answer
   * @param {Address & {cursor?: string}} address
   * @returns {Promise<Answer>}
   */
  fetch({ root, ...rest }) {
    return this.call("GET", `v1/fetch/${encodeURIComponent(root)}?${searchOf({ ...rest, at: this.#momentFor(root) })}`);
  }

  /**
   * @param {string} root
   * @returns {Promise<RootSchema>}
   */
  schema(root) {
    return this.call("GET", "v1/schema/" + encodeURIComponent(root));
  }
}
