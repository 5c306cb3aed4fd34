// Calls to the REST routes. Addresses are relative, so they follow a tenant's or a stage's path.

import { searchOf } from "./routes.js";

/** The most rows that a reply may hold. */
export const maxLimit = 500;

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

/** @typedef {{token?: string, signal?: AbortSignal, onCoverage?: (coverage: Coverage) => void, onExpired?: () => void}} ApiOptions */

export class Api {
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
    const response = await fetch(path, { method, headers, signal, body: typeof body === "object" ? JSON.stringify(body) : body }).catch(() => null);
    const answer = await response?.json().catch(() => null);
    signal?.throwIfAborted();
    if (!response) throw new ApiError(0, { code: "unavailable", message: "Rollcall cannot be reached" });

    const coverage = answer?.coverage ?? answer?.error?.coverage;
    if (coverage) onCoverage?.(coverage);
    if (response.ok && answer) return answer;
    if (response.status === 401) onExpired?.();
    // A gateway writes some refusals itself, in its own shape.
    const refusal = answer?.error?.message ? answer.error : { code: "unavailable", message: answer?.message ?? `the server answered HTTP ${response.status}` };
    throw new ApiError(response.status, refusal);
  }

  /**
   * @template Row
   * @param {JsonObject | string} request
   * @returns {Promise<Reply<Row>>}
   */
  query(request) {
    return this.call("POST", "v1/query", request);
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
   * @param {Address} address
   * @returns {Promise<Answer>}
   */
  fetch({ root, ...rest }) {
    return this.call("GET", `v1/fetch/${encodeURIComponent(root)}?${searchOf(rest)}`);
  }

  /**
   * @param {string} root
   * @returns {Promise<RootSchema>}
   */
  schema(root) {
    return this.call("GET", "v1/schema/" + encodeURIComponent(root));
  }
}
