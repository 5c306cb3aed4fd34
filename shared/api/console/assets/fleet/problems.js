// What is failing now, worst first.

import { isOutage } from "../api.js";
import { fill, h } from "../dom.js";
import { counted, some } from "../format.js";
import { failure, hintsOf } from "../notices.js";
import { objectLink } from "../object/links.js";
import { currentPosition } from "../position.js";
import { linkToQuery, linkToThing } from "../routes.js";
import { badge, button, muted, note, section, when } from "../widgets.js";
import { termsOf } from "./matrix.js";

/** @import { Api } from "../api.js" */
/** @import { Scope } from "./matrix.js" */

const few = 5;
const most = 50;

/**
 * @param {Problem} problem
 * @param {Scope} scope
 */
function problemItem({ id, cause, subject, status, since, evidence, next, reach, instances, suspects }, scope) {
  const distinct = (/** @type {"cluster" | "owner" | "tier"} */ key) => [...new Set(instances.flatMap((one) => one[key] ?? []))];
  const whole = linkToThing({ root: "problem", id });
  // The service may be failing for another reason in a cluster that the filter leaves out.
  const within = scope.clusters ? { cluster: instances[0]?.cluster } : {};
  const suspect = suspects?.find((one) => one.confidence === "likely");
  return h("li", {},
    badge(status),
    h("div", {},
      h("a", { href: next ? linkToThing({ ...within, ...next }) : whole }, subject), " ", h("strong", {}, cause), " ",
      instances.some((one) => one.stale) && badge("stale"), h("div", { class: "muted" }, evidence),
      suspect && `${suspect.kind.toLowerCase()}/${suspect.name}` !== subject && h("div", {}, "Suspect: ", objectLink(suspect))),
    h("div", {},
      some(distinct("cluster"), reach?.clusters, 2),
      reach && reach.instances > 1 && [" · ", h("a", { href: whole }, counted(reach.instances, "instance"))],
      h("div", { class: "muted" }, [some(distinct("owner")), distinct("tier").sort()[0]].filter(Boolean).join(" · "))),
    muted(when(since)));
}

export class ProblemList {
  #tally = h("span", { class: "muted" });
  #body = h("div", { "aria-busy": "true", tabindex: -1 }, note("Loading…"));
  #unfolded = currentPosition().unfolded;
  #latestLoad = 0;
  #shown = "";
  element = section(["Problems", this.#tally], this.#body);

  /** @param {Api} api */
  constructor(api) {
    this.api = api;
  }

  /**
   * @param {Scope} scope
   * @param {string} service a part of its name
   */
  async load(scope, service) {
    const thisLoad = ++this.#latestLoad;
    const request = { from: "problem", where: { ...termsOf(scope), service: service ? { contains: service } : undefined }, limit: most };
    try {
      /** @type {Reply<Problem>} */
      const reply = await this.api.query(request);
      // Drawing the same list again would take the keyboard's place in it.
      const shown = JSON.stringify([request, reply.rows, reply.total, reply.hints]);
      if (thisLoad !== this.#latestLoad || shown === this.#shown) return;
      this.#shown = shown;
      this.#draw(reply, request, scope);
    } catch (error) {
      if (thisLoad !== this.#latestLoad) return;
      // The status bar says that a list which could not be read again is out of date.
      if (isOutage(error) && this.#shown.startsWith("[" + JSON.stringify(request))) throw error;
      this.#shown = "";
      fill(this.#tally);
      fill(this.#body, failure(error));
      throw error;
    } finally {
      this.#body.ariaBusy = null;
    }
  }

  /**
   * @param {Reply<Problem>} reply
   * @param {JsonObject} request
   * @param {Scope} scope
   */
  #draw(reply, request, scope) {
    const rows = this.#unfolded.has("problems") ? reply.rows : reply.rows.slice(0, few);
    const expand = () => {
      this.#unfolded.add("problems");
      this.#draw(reply, request, scope);
      this.#body.focus({ preventScroll: true });
    };
    const rest = rows.length < reply.rows.length ? button(`Show ${reply.rows.length - rows.length} more`, expand) : h("a", { href: linkToQuery(request) }, `All ${reply.total} problems`);
    // A filter's values come from the fleet, so one that no problem has is not misspelt.
    const hints = reply.hints?.filter(({ code }) => code !== "unknown_value" && code !== "no_match");
    fill(this.#tally, reply.total);
    fill(this.#body,
      rows.length ? h("ul", { class: "problems" }, rows.map((row) => problemItem(row, scope))) : note("No problem matches, in the clusters that answered."),
      rows.length < reply.total && h("p", {}, rest), hintsOf(hints));
  }
}
