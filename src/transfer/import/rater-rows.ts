import type { JsonObject } from "../../core/json.ts";
import type { Mapping } from "../../core/transfer/imports.ts";
import { MAX_TAGS_PER_ITEM } from "../../core/workspace/items.ts";
import { raterIdOf } from "../../core/workspace/ratings.ts";
import { fingerprintOf } from "../../workspace/hash.ts";
import type { NewRating } from "../../workspace/index.ts";
import { isEmpty } from "../read/cells.ts";
import { fold, USUAL_NAMES } from "../read/names.ts";
import type { Table } from "../read/open.ts";
import { cellAt } from "../read/paths.ts";
import type { Row } from "../read/table.ts";
import { splitNamed } from "./mapping.ts";
import { RATING_LEFT_OUT } from "./rating-cells.ts";
import type { Converted, Draft } from "./to-item.ts";

const RATED_TWICE = "A rater has two rows for this output. The later one counts, and its note has the earlier rating.";

/** Raters' sheets are often joined by hand, so rows that differ only in letter case, spacing or encoding are one item. */
const asTyped = (value: unknown): string =>
  JSON.stringify(value, (_, part: unknown) =>
    typeof part === "string" ? part.normalize("NFKC").trim().replace(/\s+/g, " ").toLowerCase() : part,
  );

type Convert = (row: Row) => Converted;

/** What one rater's row adds to its item. Their ratings lack the output, which is the same for all. */
interface RaterRow extends Pick<Draft, "metadata" | "tags"> {
  ratings: Array<Omit<NewRating, "output">>;
}

/**
 * For a file with a row for each rater. It is read whole first, since an item's rows may lie far apart. The converter
 * that is returned gives an item's first row the ratings of them all, and null for the others.
 */
export async function joinRaterRows(
  table: Table,
  mapping: Mapping,
  convert: Convert,
): Promise<(row: Row) => Converted | null> {
  function keyOf(row: Row, { input, expected, output }: Draft): string {
    const split = mapping.split && splitNamed(cellAt(row, mapping.split));
    return fingerprintOf([input, expected, output, split ?? null].map(asTyped));
  }

  const rowsByItem = new Map<string, RaterRow[]>();
  for await (const rows of table.batches) {
    for (const row of rows) {
      const converted = convert(row);
      if ("skipped" in converted) continue;
      const { metadata, tags, ratings } = converted.item;
      const key = keyOf(row, converted.item);
      const own = rowsByItem.get(key) ?? [];
      rowsByItem.set(key, own);
      own.push({ metadata, tags, ratings: ratings.map(({ output: _, ...rating }) => rating) });
    }
  }

  return (row) => {
    const converted = convert(row);
    if ("skipped" in converted) return converted;
    const key = keyOf(row, converted.item);
    const rows = rowsByItem.get(key);
    rowsByItem.delete(key);
    if (rows) return join(converted.item, rows, converted.warnings);
    const problem = converted.warnings.find((warning) => warning.startsWith(RATING_LEFT_OUT));
    return problem ? { skipped: problem } : null;
  };
}

/** A column in which the rows differ, such as a comment or a time, is about a rating, and so goes in its note. */
function join(first: Draft, rows: RaterRow[], warnings: string[]): Converted {
  const output = first.output ?? first.expected ?? "";
  const differs = (column: string): boolean =>
    rows.some(({ metadata }) => JSON.stringify(metadata[column]) !== JSON.stringify(first.metadata[column]));
  const columns = new Set(rows.flatMap(({ metadata }) => Object.keys(metadata)));
  const ofRatings = [...columns].filter((column) => isNote(column) || differs(column));

  const byRater = new Map<string, NewRating>();
  const unrated: string[] = [];
  for (const { metadata, ratings } of rows) {
    const note = noteFrom(metadata, ofRatings);
    if (ratings.length === 0 && note) unrated.push(note);
    for (const rating of ratings) {
      const earlier = byRater.get(raterIdOf(rating));
      const before =
        earlier && `In an earlier row: ${earlier.values.map(({ value }) => value).join(", ")}. ${earlier.note}`;
      if (earlier && !warnings.includes(RATED_TWICE)) warnings.push(RATED_TWICE);
      byRater.set(raterIdOf(rating), { ...rating, output, note: [note, before].filter(Boolean).join("\n").trim() });
    }
  }
  const metadata = Object.fromEntries(Object.entries(first.metadata).filter(([column]) => !ofRatings.includes(column)));
  const tags = [...new Set(rows.flatMap((row) => row.tags))].slice(0, MAX_TAGS_PER_ITEM);
  if (unrated.length > 0) metadata.unrated_rows = unrated;
  return { item: { ...first, metadata, tags, ratings: [...byRater.values()] }, warnings };
}

const isNote = (column: string): boolean => USUAL_NAMES.note.includes(fold(column));

function noteFrom(metadata: JsonObject, columns: string[]): string {
  const lines = columns.flatMap((column) => {
    const value = metadata[column];
    if (value === undefined || isEmpty(value)) return [];
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return isNote(column) ? text : `${column}: ${text}`;
  });
  return lines.join("\n");
}
