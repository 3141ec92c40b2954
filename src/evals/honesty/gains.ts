import type { Task } from "../../core/workspace/tasks.ts";
import { AGENT_VIEWER } from "../../operations/caller.ts";
import type { Db } from "../../storage/store.ts";
import type { Services } from "../services.ts";
import { allComparisons } from "./comparisons.ts";

/** The gains that agents have confirmed on test and people have not refuted, the oldest first. Whether a person confirmed one is sealed. */
export async function confirmedGains(db: Db, taskId: string) {
  return (await allComparisons(db, AGENT_VIEWER, taskId)).flatMap(({ eval_config_id, comparisons }) =>
    comparisons.flatMap((pair) =>
      pair.gain_confirmed && pair.people?.status !== "judges_taste" ? { ...pair, eval_config_id } : [],
    ),
  );
}

/**
 * Whether confirmed gains lead from the run config in use to this one. An agent can write a judge or a baseline that
 * anything beats, so only a person's count, or the task's first where a person has made none.
 */
export async function beatsDefault({ catalog, workspace }: Services, db: Db, task: Task, id: string): Promise<boolean> {
  const judges = peoplesOrFirst(await catalog.listEvals(db, task.id)).map((it) => it.default_eval_config_id);
  const baselines = peoplesOrFirst(await workspace.runConfigs.list(db, task.id)).map((it) => it.id);
  const inUse = task.default_run_config_id ? [task.default_run_config_id] : baselines;
  const gains = (await confirmedGains(db, task.id)).filter((gain) => judges.includes(gain.eval_config_id));
  const beaten = new Set(gains.filter((gain) => gain.candidate_id === id).map((gain) => gain.baseline_id));
  // A set's iterator also visits what is added meanwhile.
  for (const loser of beaten) for (const gain of gains) if (gain.candidate_id === loser) beaten.add(gain.baseline_id);
  return inUse.some((baseline) => beaten.has(baseline));
}

function peoplesOrFirst<T extends { author: Task["author"] }>(oldestFirst: T[]): T[] {
  const peoples = oldestFirst.filter(({ author }) => author.kind === "person");
  return peoples.length > 0 ? peoples : oldestFirst.slice(0, 1);
}
