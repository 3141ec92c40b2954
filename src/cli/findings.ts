import type { Schemas } from "../core/client.ts";
import { plural } from "../core/format.ts";

function rowsOf({ count, lines }: Schemas["Finding"]): string {
  const where = `, at line ${lines.join(", ")}${count > lines.length ? ", …" : ""}`;
  return count === 0 ? "" : ` (${plural(count, "row")}${lines.length > 0 ? where : ""})`;
}

/** What an import skipped or warns of, a line for each. */
export const findingsOf = ({ skipped, warnings }: Pick<Schemas["ImportResult"], "skipped" | "warnings">): string[] => [
  ...skipped.map((finding) => `Skipped${rowsOf(finding)}: ${finding.message}`),
  ...warnings.map((finding) => `Warning${rowsOf(finding)}: ${finding.message}`),
];
