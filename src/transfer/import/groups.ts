import { formatCount, plural } from "../../core/format.ts";
import type { Mapping } from "../../core/transfer/imports.ts";
import { MAX_GROUP_LENGTH } from "../../core/workspace/items.ts";
import { fingerprintOf } from "../../workspace/hash.ts";
import { type Clusters, createClusters } from "../../workspace/items/clusters.ts";
import { copyHash } from "../../workspace/split.ts";
import { textOf } from "../read/cells.ts";
import type { Table } from "../read/open.ts";
import type { Row } from "../read/table.ts";
import { endsInAnswer } from "./mapping.ts";
import { inputOf } from "./to-item.ts";

/** With fewer, test gets under ten. */
const FEW_CLUSTERS = 30;

/** A value as long as a whole document is named by its start and its hash. */
export function groupOf(row: Row, { group }: Mapping): string | null {
  const text = group ? textOf(row.cells.get(group)).trim() : "";
  if (text.length <= MAX_GROUP_LENGTH) return text || null;
  return `${text.slice(0, MAX_GROUP_LENGTH / 2).toWellFormed()}… ${fingerprintOf(text)}`;
}

/** Reads the whole file first, because a late row can join two groups whose earlier rows would be split by then. */
export async function clusterRows(table: Table, mapping: Mapping): Promise<{ clusters: Clusters; warnings: string[] }> {
  const clusters = createClusters();
  const hashes = new Map<string | number, string>();
  for await (const rows of table.batches) {
    for (const row of rows) {
      const made = inputOf(row, mapping, endsInAnswer(mapping));
      if (typeof made === "string") continue;
      const links = { copy_hash: copyHash(made.input), group: groupOf(row, mapping) };
      clusters.add(links);
      hashes.set(links.group ?? row.line, links.copy_hash);
    }
  }
  const count = new Set([...hashes.values()].map((copy_hash) => clusters.of({ copy_hash }))).size;
  const merged = count <= hashes.size / 2;
  const cause = merged
    ? `Groups that share an input are joined, so ${formatCount(hashes.size)} become`
    : `The column ${mapping.group} makes only`;
  const warning = `${cause} ${plural(count, "group")}. Each goes whole to one split and counts once in a comparison, so few differences can be shown.`;
  return { clusters, warnings: merged || count < FEW_CLUSTERS ? [warning] : [] };
}
