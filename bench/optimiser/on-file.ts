import { hash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { z } from "zod";
import { signed } from "../../src/core/evals/figures.ts";
import { formatCount, formatPercent } from "../../src/core/format.ts";
import { Split } from "../../src/core/schemas.ts";
import type { Bench } from "../support/bench.ts";
import type { Contest, Winner } from "./contest.ts";
import { runGepa } from "./gepa.ts";
import type { Row } from "./help-desk.ts";
import { commandFor } from "./whetstone.ts";

export interface FileOptions {
  input: string;
  expected: string;
  systemFile: string;
  judge: string;
  ignoreCase?: boolean;
  extract?: string;
  url: string;
  model: string;
  maxTokens: number;
  reflectionUrl?: string;
  reflectionModel?: string;
  reflectionMaxTokens: number;
  calls: number;
  seed: number;
  python?: string;
  gepa: string[];
  out: string;
}

/** A `split` column is obeyed. Without one, equal inputs stay together and each split gets about a third. */
function readRows(path: string, { input, expected, seed }: FileOptions): Row[] {
  const records = z
    .array(z.record(z.string(), z.string()))
    .parse(parse(readFileSync(path), { columns: true, bom: true }));
  const rows = records.map((record) => {
    const [text, label] = [record[input], record[expected]];
    if (text === undefined || label === undefined)
      throw new Error(`${path} needs the columns ${input} and ${expected}.`);
    const rank = Number.parseInt(hash("sha1", `${seed}/${text}`).slice(0, 8), 16);
    return { rank, row: { text, label, split: Split.parse(record.split ?? Split.options[rank % 3]) } };
  });
  // Shuffled, since some of GEPA's settings take the first rows of val.
  return rows.sort((a, b) => a.rank - b.rank).map(({ row }) => row);
}

/** Prints the test scores of the baseline and of each optimiser's winner, all on the same rows. */
export async function compareOnFile(bench: Bench, path: string, options: FileOptions): Promise<void> {
  const { url, model, maxTokens, calls, seed, python, out } = options;
  const contest: Contest = {
    ...{ calls, seed, rows: readRows(path, options), prompt: readFileSync(options.systemFile, "utf8").trim() },
    judge: { type: options.judge, ignore_case: options.ignoreCase, extract: options.extract },
    task: { url, name: model, maxTokens, temperature: 0 },
    reflection: {
      url: options.reflectionUrl ?? url,
      name: options.reflectionModel ?? model,
      maxTokens: options.reflectionMaxTokens,
      temperature: 0.7,
    },
  };
  mkdirSync(out, { recursive: true });
  const command = commandFor(bench, out, contest);

  async function printRow(name: string, { prompt, calls }: Winner): Promise<void> {
    writeFileSync(join(out, `${name}.txt`), prompt);
    const { mean, difference, ci95 } = await command.compare(contest.prompt, prompt);
    const [gain, ...ends] = [difference ?? 0, ...(ci95 ?? [])].map((share) => signed(100 * share, 1));
    console.log(
      `| ${name} | ${formatCount(calls)} | ${formatPercent(mean)} | ${gain}${ci95 ? ` (${ends.join(" to ")})` : ""} |`,
    );
  }

  const sizes = Split.options.map((name) => `${contest.rows.filter(({ split }) => split === name).length} ${name}`);
  console.log(
    `${sizes.join(", ")}. ${model} answers, and ${contest.reflection.name} reflects. The prompts are in ${out}.\n`,
  );
  console.log("| Prompt | Calls | Test score | Gain, points (95% interval) |\n|---|--:|--:|--:|");
  const ours = await command.optimise();
  await printRow("baseline", { prompt: contest.prompt, calls: 0 });
  await printRow("whetstone", ours);
  if (python) for (const name of options.gepa) await printRow(`gepa-${name}`, await runGepa(python, contest, name));
  console.log(`\nWhetstone ${ours.confirmed ? "confirmed" : "did not confirm"} a gain.`);
}
