import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import { z } from "zod";
import type { Bench } from "../support/bench.ts";
import { start } from "../support/processes.ts";
import { whetstone } from "../support/whetstone.ts";
import type { Contest, Winner } from "./contest.ts";

const Difference = z.object({
  difference: z.number().nullable(),
  ci95: z.array(z.number()).nullable(),
  p_value: z.number().nullable(),
});

const Optimised = z.object({
  best: z.object({ system: z.string() }),
  calls: z.object({ search: z.number() }),
  reused: z.number(),
  confirmed: z.boolean(),
});

const Evaluated = z.object({
  results: z.array(z.object({ mean: z.number().nullable() })),
  comparisons: z.array(Difference),
});

/** The built command on one contest, with its data in `folder`. What that holds already is not paid for again. */
export function commandFor(
  bench: Bench,
  folder: string,
  { rows, prompt, calls, seed, judge, task, reflection }: Contest,
) {
  async function run(command: string, splits: string[], flags: string[]): Promise<unknown> {
    const file = join(folder, `${splits.join("-")}.csv`);
    writeFileSync(
      file,
      stringify(
        rows.filter(({ split }) => splits.includes(split)),
        { header: true },
      ),
    );
    const args = [
      ...[command, file, "--json", "--data", join(folder, "data"), "--input", "text", "--expected", "label"],
      ...["--model", `custom/${task.name}`, "--base-url", task.url],
      ...["--max-tokens", String(task.maxTokens), "--temperature", String(task.temperature)],
      ...["--judge", judge.type, ...(judge.ignore_case ? ["--ignore-case"] : [])],
      ...(judge.extract ? ["--extract", judge.extract] : []),
    ];
    return JSON.parse(await start(bench, whetstone(bench, ...args, ...flags)).ended());
  }

  return {
    async optimise(): Promise<Winner & { confirmed: boolean }> {
      const flags = [
        ...["--system", prompt, "--max-calls", String(calls), "--search-seed", String(seed)],
        ...["--reflection-model", `custom/${reflection.name}`, "--reflection-base-url", reflection.url],
        ...["--reflection-max-tokens", String(reflection.maxTokens)],
        ...["--reflection-temperature", String(reflection.temperature)],
      ];
      const {
        best,
        calls: made,
        reused,
        confirmed,
      } = Optimised.parse(await run("optimize", ["train", "val", "test"], flags));
      return { prompt: best.system, calls: made.search + reused, confirmed };
    },

    /** Scores a prompt on the test rows, and compares it with a rival there. */
    async compare(rival: string, candidate: string) {
      const flags = [...new Set([rival, candidate])].flatMap((text) => ["--system", text]);
      const { results, comparisons } = Evaluated.parse(await run("eval", ["test"], flags));
      return { mean: results.at(-1)?.mean ?? null, ...comparisons[0] };
    },
  };
}
