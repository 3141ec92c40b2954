import { clip, formatCount, plural } from "../../core/format.ts";
import type { Mapping } from "../../core/transfer/imports.ts";
import { MAX_GROUP_LENGTH } from "../../core/workspace/items.ts";
import { fingerprintOf } from "../../workspace/hash.ts";
import { type Clusters, createClusters } from "../../workspace/items/clusters.ts";
import { copyHash } from "../../workspace/split.ts";
import { textOf } from "../read/cells.ts";
import type { Table } from "../read/open.ts";
import { cellAt } from "../read/paths.ts";
import type { Row } from "../read/table.ts";
import { endsInAnswer } from "./mapping.ts";
import { inputOf } from "./to-item.ts";

/** With fewer, test gets under ten. */
const FEW_CLUSTERS = 30;

export interface Grouping {
  clusters: Clusters;
  groupOf(row: Row): string | null;
  warnings: string[];
}

/** Reads the whole file first, because a late row can join two groups whose earlier rows would be split by then. */
export async function groupRows(table: Table, mapping: Mapping, column: string): Promise<Grouping> {
  const spellings = new Map<string, string>();

  /** A group keeps its first spelling. One as long as a whole document is named by its start and its hash. */
  function groupOf(row: Row): string | null {
    const text = textOf(cellAt(row, column)).trim();
    if (text === "") return null;
    const key = fingerprintOf(text.normalize("NFKC").toLowerCase().replace(/\s+/g, " "));
    const name =
      spellings.get(key) ?? (text.length > MAX_GROUP_LENGTH ? `${clip(text, MAX_GROUP_LENGTH / 2)} ${key}` : text);
    spellings.set(key, name);
    return name;
  }

  const clusters = createClusters();
  const hashes = new Map<string | number, string>();
  for await (const rows of table.batches) {
    for (const row of rows) {
      const made = inputOf(row, mapping, endsInAnswer(mapping));
      if (typeof made === "string") continue;
      const links = { copy_hash: copyHash(made.input), group: groupOf(row) };
      clusters.add(links);
      hashes.set(links.group ?? row.line, links.copy_hash);
    }
  }
  const count = new Set([...hashes.values()].map((copy_hash) => clusters.of({ copy_hash }))).size;
  const merged = count <= hashes.size / 2;
  const cause = merged
    ? `Groups that share an input are joined, so ${formatCount(hashes.size)} become`
    : `The column ${column} makes only`;
  const warning = `${cause} ${plural(count, "group")}. Each is kept in one split and counts once in a comparison, so few differences can be shown.`;
  return { clusters, groupOf, warnings: merged || count < FEW_CLUSTERS ? [warning] : [] };
}
