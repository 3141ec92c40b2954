import { existsSync } from "node:fs";
import { z } from "zod";
import { invalid } from "../../core/errors.ts";
import { parseJson } from "../../core/json.ts";
import type { RowScores } from "../../core/suites/row-scores.ts";
import { readText, writeText } from "../text-file.ts";

const VERSION = 1;

/** By target, then by score, then by row. */
const SuiteBaseline = z.record(z.string(), z.record(z.string(), z.record(z.string(), z.number())));
export type SuiteBaseline = z.infer<typeof SuiteBaseline>;

const BaselineFile = z.object({ version: z.number(), suites: z.record(z.string(), SuiteBaseline) });

/** By the suite's name. */
export async function readBaseline(path: string): Promise<Map<string, SuiteBaseline>> {
  if (!existsSync(path)) throw invalid(`There is no baseline ${path}. Write one with --save-baseline ${path}.`);
  const text = await readText("baseline", path);
  const file = BaselineFile.safeParse(parseJson(text)).data;
  if (file?.version === VERSION) return new Map(Object.entries(file.suites));
  if (file) throw invalid(`${path} was written by a newer Whetstone. Update this one.`);
  const cause = /^<{7} /m.test(text) ? "has a merge conflict" : "is not a baseline";
  throw invalid(`${path} ${cause}. Name another file, or delete it and write it again with --save-baseline.`);
}

/** What a file that is about to be saved has. A file of another kind is refused, and so not overwritten. */
export const readEarlierBaseline = async (path: string): Promise<Map<string, SuiteBaseline>> =>
  existsSync(path) && (await readText("baseline", path)).trim() !== "" ? readBaseline(path) : new Map();

export function baselineOf({ rows, results }: RowScores, targets: string[], scoreKeys: string[]): SuiteBaseline {
  const byRow = (values: Array<number | null> = []) =>
    Object.fromEntries(rows.flatMap(({ key }, at) => (typeof values[at] === "number" ? [[key, values[at]]] : [])));
  return Object.fromEntries(
    targets.map((name, index) => [
      name,
      Object.fromEntries(scoreKeys.map((key) => [key, byRow(results[index]?.[key])])),
    ]),
  );
}

/** A line for each score of each row, in an order that depends on no locale, and with no time or id. */
export async function writeBaseline(path: string, suites: Map<string, SuiteBaseline>): Promise<void> {
  await writeText(
    path,
    `{\n  "version": ${VERSION},\n  "suites": ${sortedJson(Object.fromEntries(suites), "  ")}\n}\n`,
  );
}

type Tree = number | { [key: string]: Tree };

function sortedJson(tree: Tree, indent: string): string {
  if (typeof tree === "number") return JSON.stringify(tree);
  const lines = Object.entries(tree)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, value]) => `${indent}  ${JSON.stringify(key)}: ${sortedJson(value, `${indent}  `)}`);
  return lines.length === 0 ? "{}" : `{\n${lines.join(",\n")}\n${indent}}`;
}
