// Numbers, quantities and times as people read them.

import { currentRoute } from "./routes.js";

/**
 * @param {number} count
 * @param {string} noun
 * @param {string} [nouns]
 */
export function counted(count, noun, nouns = noun + "s") {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : nouns}`;
}

/**
 * @param {string[]} names
 * @param {number} total how many there are, if the list was cut
 * @param {number} most
 */
export function some(names, total = names.length, most = 3) {
  const shown = names.slice(0, most);
  return shown.join(", ") + (total > shown.length ? ` and ${total - shown.length} more` : "");
}

/**
 * Names that differ only in their ends, as clusters' often do, keep their ends.
 * @param {string} name
 * @param {number} most
 */
export function tail(name, most) {
  return name.length > most ? "…" + name.slice(1 - most) : name;
}

/** @param {string} name such as memory_limit */
export function words(name) {
  return name.replaceAll("_", " ");
}

/** The moment in view, which times are told from. */
export function moment() {
  return Date.parse(currentRoute().place.at ?? "") || Date.now();
}

/** @param {string} time */
export function exactTime(time) {
  const parsed = Date.parse(time);
  return Number.isNaN(parsed) ? time : new Date(parsed).toISOString().replace(/T(.{8}).*/, " $1 UTC");
}

/** @param {string} time */
export function ago(time) {
  const minutes = Math.trunc((moment() - Date.parse(time)) / 60_000);
  const size = Math.abs(minutes);
  const inPast = Boolean(currentRoute().place.at);
  if (size === 0) return inPast ? "just then" : "just now";
  const span = size < 120 ? `${size}m` : size < 48 * 60 ? `${Math.trunc(size / 60)}h` : `${Math.round(size / 1440)}d`;
  if (inPast) return `${span} ${minutes > 0 ? "before" : "after"}`;
  return minutes > 0 ? `${span} ago` : `in ${span}`;
}

/** @param {number} millicores */
export function cpu(millicores) {
  return millicores < 1000 ? `${millicores}m` : String(Number((millicores / 1000).toFixed(2)));
}

/** @param {number} bytes */
export function memory(bytes) {
  if (bytes >= 2 ** 30) return `${Number((bytes / 2 ** 30).toFixed(2))}Gi`;
  return bytes >= 2 ** 20 ? `${Math.round(bytes / 2 ** 20)}Mi` : `${Math.round(bytes / 2 ** 10)}Ki`;
}

/**
 * Rounds a measured quantity such as 260352Ki.
 * @param {string} quantity
 */
export function roundMemory(quantity) {
  const [, amount, kibi] = /^(\d+)(Ki)?$/.exec(quantity) ?? [];
  return amount ? memory(Number(amount) * (kibi ? 1024 : 1)) : quantity;
}

/** @param {string} text in which a git commit may stand alone */
export function shortRevision(text) {
  return text.replace(/(?<=^|sha1:)([0-9a-f]{10})[0-9a-f]{30}$/, "$1");
}
