// What may be typed next, from the schema that the caller is given.

import { maxLimit } from "../api.js";

/** @import { Api } from "../api.js" */
/** @typedef {{label: string, insert: string, detail?: string}} Option */
/** @typedef {{typed: string, options: Option[]}} Completion An option replaces the typed text before the caret. */

/** @type {Record<string, string>} */
const operatorSigns = { eq: "=", ne: "!=", gt: ">", gte: ">=", lt: "<", lte: "<=", contains: "~", prefix: "^=", in: " in (", not_in: " notin (" };
const jsonKeys = ["from", "where", "filter", "search", "aggregate", "select", "expand", "order_by", "limit", "any_of", "op", "field", "group_by"];
/** @type {Record<string, string[]>} */
const samples = { boolean: ["true", "false"], time: ["-15m", "-1h", "-24h", "-7d"] };

/** @param {string} text a query in either form */
export function rootOf(text) {
  return (text.trimStart().startsWith("{") ? /"from"\s*:\s*"([^"]*)"/ : /^\s*(\S*)/).exec(text)?.[1] ?? "";
}

/**
 * Keeps the options that hold what was typed, and puts first those that start with it.
 * @param {string} typed
 * @param {Option[]} options
 * @returns {Completion}
 */
function matching(typed, options) {
  const place = (/** @type {Option} */ option) => option.label.toLowerCase().indexOf(typed.replace(/^["']/, "").toLowerCase());
  return { typed, options: options.filter((option) => place(option) >= 0).sort((a, b) => Math.sign(place(a)) - Math.sign(place(b))) };
}

/** @param {string} value */
function quoted(value) {
  if (!/[\s,=<>"'()|~]/.test(value)) return value;
  return value.includes('"') ? `'${value}'` : `"${value}"`;
}

/** @param {Facet} facet */
function facetOption({ name, type }) {
  return { label: name, insert: name, detail: type };
}

export class Completer {
  /** @type {Map<string, Promise<unknown>>} */
  #answers = new Map();

  /** @param {Api} api */
  constructor(api) {
    this.api = api;
  }

  /**
   * @template Answer
   * @param {string} key
   * @param {() => Promise<Answer>} ask
   */
  #once(key, ask) {
    if (!this.#answers.has(key)) this.#answers.set(key, ask().catch((error) => (this.#answers.delete(key), Promise.reject(error))));
    return /** @type {Promise<Answer>} */ (this.#answers.get(key));
  }

  async roots() {
    /** @type {RootList} */
    const { roots } = await this.#once("roots", () => this.api.call("GET", "v1/schema"));
    return roots;
  }

  /** @param {string} root */
  schema(root) {
    return this.#once("schema " + root, () => this.api.schema(root));
  }

  /**
   * @param {string} root
   * @param {Facet} facet
   * @param {string} typed
   * @returns {Promise<string[]>}
   */
  async #values(root, { name, type, values, values_query }, typed) {
    if (!values_query) return values ?? samples[type] ?? [];
    /** @type {(filter?: string) => Promise<Reply<JsonObject>>} */
    const ask = (filter) => this.#once(`values ${root} ${name} ${filter}`, () => this.api.query({ ...values_query, filter, limit: maxLimit }));
    let reply = await ask();
    if (reply.next_cursor && typed) reply = await ask(`${name}~${quoted(typed)}`);
    return reply.rows.flatMap((row) => (row[name] === null || row[name] === undefined ? [] : String(row[name])));
  }

  /** @param {string} suffix */
  async #rootOptions(suffix) {
    return (await this.roots()).map(({ name, purpose }) => ({ label: name, insert: name + suffix, detail: purpose }));
  }

  /**
   * @param {string} before the text up to the caret
   * @returns {Promise<Completion>}
   */
  async forQuery(before) {
    if (before.trimStart().startsWith("{")) return this.#forJson(before);
    const [, root, terms] = /^\s*(\S+)\s(.*)$/s.exec(before) ?? [];
    if (!root) return matching(before.trimStart(), await this.#rootOptions(" "));
    const { facets, operators } = await this.schema(root);

    const inList = /([\w./-]+)\s+(?:not_?)?in\s*\((?:[^()]*,)?\s*([^,()]*)$/.exec(terms);
    const [, name, typed] = inList ?? /([\w./-]+)\s*(?:[!=<>^]?=|[<>~])\s*([^,=]*)$/.exec(terms) ?? [];
    if (name) {
      const facet = facets.find((one) => one.name === name);
      const values = facet ? await this.#values(root, facet, typed.replace(/^["']/, "")) : [];
      return matching(typed, values.map((value) => ({ label: value, insert: quoted(value) })));
    }
    const word = /(?:^|,)\s*!?([\w./-]*)$/.exec(terms)?.[1];
    if (word === undefined) return { typed: "", options: [] };
    const whole = facets.find((facet) => facet.name === word);
    const comparisons = (operators[whole?.type ?? ""] ?? []).filter((operator) => operator in operatorSigns)
      .map((operator) => ({ label: word + operatorSigns[operator], insert: word + operatorSigns[operator], detail: operator }));
    return matching(word, [...comparisons, ...facets.filter((facet) => facet !== whole).map(facetOption)]);
  }

  /**
   * Completes within a string, going by the nearest key before it.
   * @param {string} before
   * @returns {Promise<Completion>}
   */
  async #forJson(before) {
    const pieces = before.split(/(?<!\\)"/);
    if (pieces.length % 2 === 1) return { typed: "", options: [] };
    const typed = pieces[pieces.length - 1];
    const key = /"([^"]+)"\s*:\s*(?:\{\s*"\w+"\s*:\s*)??(?:\[[^\]]*)?"$/.exec(before.slice(0, before.length - typed.length).replace(/"where"\s*:\s*\{/, ""))?.[1];
    const plain = (/** @type {string} */ text) => ({ label: text, insert: JSON.stringify(text).slice(1, -1) });
    if (key === "from") return matching(typed, await this.#rootOptions(""));
    const root = rootOf(before);
    const facets = root ? (await this.schema(root)).facets : [];
    const facet = facets.find(({ name }) => name === key);
    if (facet) return matching(typed, (await this.#values(root, facet, typed)).map(plain));
    return matching(typed, [...facets.map(facetOption), ...(key ? [] : jsonKeys.map(plain))]);
  }

  /**
   * Completes a list of facets.
   * @param {string} root
   * @param {string} before
   * @param {boolean} ordered whether a direction may follow each
   */
  async forClause(root, before, ordered) {
    const [, facet, direction] = (ordered && /(?:^|,)\s*([\w./-]+)(?: +(\w*))?$/.exec(before)) || [];
    if (facet && (direction !== undefined || (await this.schema(root)).facets.some(({ name }) => name === facet))) {
      const lead = direction === undefined ? facet + " " : "";
      return matching(direction ?? facet, [["desc", "highest or newest first"], ["asc", "lowest or oldest first"]].map(([word, detail]) => ({ label: lead + word, insert: lead + word, detail })));
    }
    return matching(/[\w./-]*$/.exec(before)?.[0] ?? "", root ? (await this.schema(root)).facets.map(facetOption) : []);
  }
}
