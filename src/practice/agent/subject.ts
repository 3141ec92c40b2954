import { z } from "zod";
import { isPractice, PRACTICE_CLASSIFIER } from "../../core/models/practice.ts";
import { call, GiveUp, type Script } from "./script.ts";
import { Made, type Subject } from "./steps.ts";

const Verdict = z.object({ candidate_id: z.string(), gain_confirmed: z.boolean() });
const Overview = z.object({
  tasks: z.array(
    z.object({
      id: z.string(),
      default_run_config_id: z.string().nullish(),
      run_configs: z.array(z.object({ id: z.string(), name: z.string(), model: z.string().nullish() })),
      evals: z.array(Made),
      last_comparison: z.object({ comparisons: z.array(Verdict) }).nullish(),
    }),
  ),
});

interface Found extends Subject {
  task_id: string;
  /** The baseline's. */
  name: string;
  /** The candidate whose gain the latest comparison confirmed. */
  winner_id: string | undefined;
}

/** The newest task that runs on the practice classifier, so that a simulation never calls a paid task model. */
export function* findSubject(say: string): Script<Found> {
  const { tasks } = yield* call("get_overview", {}, Overview, say);
  for (const { id: task_id, default_run_config_id, run_configs, evals, last_comparison } of tasks.toReversed()) {
    const baseline = run_configs.find(({ id }) => id === default_run_config_id) ?? run_configs[0];
    const eval_id = evals[0]?.id;
    if (!baseline || !eval_id || !isPractice(baseline.model)) continue;
    const winner_id = last_comparison?.comparisons.find(({ gain_confirmed }) => gain_confirmed)?.candidate_id;
    return { task_id, eval_id, run_config_id: baseline.id, name: baseline.name, winner_id };
  }
  throw new GiveUp(
    `I'm a simulation, and can only work on a task that has an eval and runs on \`${PRACTICE_CLASSIFIER}\`. This project has none. Run the offline example from the welcome page, or connect a real model.`,
  );
}

export function* adoptWinner(): Script {
  const { task_id, winner_id } = yield* findSubject("");
  if (!winner_id) return "The latest comparison confirms no gain on test, so I'll leave the default as it is.";
  yield* call("set_default_run_config", { id: task_id, run_config_id: winner_id }, Made);
  return "It is now the task's default. To try this on your own prompt and data, start a new conversation and connect a real model.";
}
