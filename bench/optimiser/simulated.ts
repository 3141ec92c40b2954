import { formatCount } from "../../src/core/format.ts";
import { weigh } from "../../src/core/statistics/evidence.ts";
import type { Bench } from "../support/bench.ts";
import { newFolder } from "../support/processes.ts";
import { serve } from "../support/whetstone.ts";
import type { Contest, Winner } from "./contest.ts";
import { runGepa } from "./gepa.ts";
import { createDesk, type DeskOptions } from "./help-desk.ts";
import { serveDesk } from "./serve-desk.ts";
import { commandFor } from "./whetstone.ts";

export interface SimulatedOptions extends Partial<Pick<DeskOptions, "topics" | "skill">> {
  seeds: number;
  calls: number[];
  python?: string;
  gepa: string[];
}

/** Prints each optimiser's true gain on the help desk, as a mean over seeds with its standard error. */
export async function compareOnDesk(bench: Bench, options: SimulatedOptions): Promise<void> {
  const { seeds, calls: budgets, python, gepa, ...changes } = options;
  let desk = createDesk(0);
  const server = await serveDesk(() => desk);
  const model = (name: string) => ({ url: server.url, name, maxTokens: 4000, temperature: 0 });
  const entrants = new Map<string, (contest: Contest) => Promise<Winner>>([
    ["Whetstone", (contest) => commandFor(bench, newFolder(bench), contest).optimise()],
  ]);
  if (python) for (const name of gepa) entrants.set(`GEPA, ${name}`, (contest) => runGepa(python, contest, name));

  console.log("| Calls allowed | Optimiser | True gain, points | Calls made |\n|--:|---|--:|--:|");
  for (const calls of budgets) {
    for (const [name, optimise] of entrants) {
      const gains = [];
      let made = 0;
      for (let seed = 1; seed <= seeds; seed++) {
        desk = createDesk(seed, changes);
        const winner = await optimise({
          ...desk,
          calls,
          seed,
          judge: { type: "exact" },
          task: model("task"),
          reflection: model("reflector"),
        });
        gains.push({ group: seed, value: 100 * (desk.truth(winner.prompt) - desk.truth(desk.prompt)) });
        made += winner.calls;
      }
      const { mean, deviation } = weigh(gains);
      const gain = `${mean.toFixed(1)} ± ${(deviation / Math.sqrt(seeds)).toFixed(1)}`;
      console.log(`| ${formatCount(calls)} | ${name} | ${gain} | ${formatCount(Math.round(made / seeds))} |`);
    }
  }
  server.close();
}

const MOST_FALSE_GAINS = 0.05;

/** Runs whole optimisations where no prompt is truly better. Returns whether few enough claimed a gain. */
export async function countFalseGains(
  bench: Bench,
  options: { from: number; runs: number; calls: number },
): Promise<boolean> {
  const { from, runs, calls } = options;
  let desk = createDesk(0);
  const models = await serveDesk(() => desk);
  const server = await serve(bench, { flags: ["--base-url", models.url] });
  const counts = { looks: 0, confirmed: 0 };
  for (let seed = from; seed < from + runs; seed++) {
    desk = createDesk(seed, { obeys: false, splits: { train: 100, val: 60, test: 100 } });
    const { id: task_id } = await server.call("create_task", { name: `Desk ${seed}`, instruction: desk.prompt });
    const items = desk.rows.map(({ text, label, split }) => ({ input: text, expected: label, split }));
    await server.call("add_items", { task_id, items });
    await server.call("create_run_config", { task_id, model: "custom/task" });
    const { id: eval_id } = await server.call("create_eval", { task_id, name: "Accuracy", judge: { type: "exact" } });
    const { job_id: id } = await server.call("start_optimisation", {
      eval_id,
      max_calls: calls,
      reflection_model: "custom/reflector",
    });
    await server.call("wait_for_jobs", { ids: [id] });
    const { job, comparison, confirmed } = await server.call("get_optimisation", { id });
    if (job.status !== "succeeded") throw new Error(`Run ${seed} is ${job.status}: ${job.cause}`);
    counts.looks += Number(comparison !== null);
    counts.confirmed += Number(confirmed);
    await server.call("delete_task", { id: task_id });
  }
  models.close();
  await server.stop();
  console.log(`Of ${runs} runs, ${counts.looks} took a winner to test, and ${counts.confirmed} confirmed a gain.`);
  return counts.confirmed <= MOST_FALSE_GAINS * runs;
}
