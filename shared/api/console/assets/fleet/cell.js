// What one cell of the grid says. No status is told by colour alone.

import { toneOf } from "../widgets.js";
import { nameOf } from "./matrix.js";

/** @import { Column, Row } from "./matrix.js" */
/** @typedef {{style: string, sign: string, label: string, description: string, present?: boolean}} Look */

/** @type {Record<string, string>} */
export const signs = { Degraded: "✕", Unknown: "?", Progressing: "↻", AtRisk: "!", Healthy: "✓", Suspended: "‖" };

/**
 * @param {Row} row
 * @param {Column} column
 * @returns {Look}
 */
export function lookOf(row, column) {
  if (!row.cells) return { style: "pending", sign: "", label: "", description: "not loaded yet" };
  const cell = row.cells.get(column.name);
  if (cell) {
    const risk = cell.status === "Healthy" && row.risks.get(column.name);
    const { status, reason } = risk ? { status: "AtRisk", reason: risk } : cell;
    return {
      style: toneOf(status) + (column.stale ? " stale" : ""), sign: signs[status] ?? "?", label: reason ?? status, present: true,
      description: status + (reason ? `, ${reason}` : "") + (column.stale ? ", as of a stale report" : ""),
    };
  }
  // Where the workload's kind was not read, its absence is no fact.
  const { kind } = nameOf(row);
  // A gap reads "KINDS in NAMESPACE: CAUSE", and one that names no kind is of them all.
  const gap = column.gaps.find((text) => text.startsWith("in ") || text.toLowerCase().split(/:| in /)[0].split(", ").includes(kind));
  if (column.missing || gap) return { style: "unread", sign: "·", label: "not read", description: `not read (${gap ?? "the cluster is missing"})` };
  return { style: "absent", sign: "", label: "", description: column.stale ? "not deployed, as of a stale report" : "not deployed" };
}
