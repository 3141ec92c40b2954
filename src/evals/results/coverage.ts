import { sql } from "kysely";
import type { Coverage, Sample } from "../../core/evals/coverage.ts";
import { EvalRun } from "../../core/evals/scope.ts";
import { Split } from "../../core/schemas.ts";
import { fromJson } from "../../storage/json.ts";
import type { Db } from "../../storage/store.ts";
import type { Services } from "../services.ts";
import { runOf } from "./cells.ts";
import { type ResultsQuery, viewOf } from "./view.ts";

/** Where there are results to read. It stops at the first cell of each split, so a page can wait for it. */
export async function coverage(services: Services, db: Db, query: ResultsQuery): Promise<Coverage> {
  const { judge, columns } = await viewOf(services, db, query, []);
  const runs = await runsUnder(db, judge.id);
  const run_configs: Coverage["run_configs"] = [];
  for (const { config } of columns) {
    const splits: Split[] = [];
    for (const split of Split.options) {
      const cell = await db
        .selectFrom("cells")
        .select("cells.item_id")
        .where("cells.run_id", "=", runOf(db, judge.id, config.id))
        .where((eb) =>
          eb(eb.selectFrom("items").select("split").whereRef("items.id", "=", "cells.item_id"), "=", split),
        )
        .limit(1)
        .executeTakeFirst();
      if (cell) splits.push(split);
    }
    const samples = samplesIn(runs.filter(({ run_config_id }) => run_config_id === config.id));
    if (splits.length > 0) run_configs.push({ id: config.id, name: config.name, splits, samples });
  }
  return { eval_config_id: judge.id, run_configs };
}

type JobRun = EvalRun & { succeeded: boolean };

async function runsUnder(db: Db, judgeId: string): Promise<JobRun[]> {
  const jobs = await db
    .selectFrom("jobs")
    .select(["params", "status"])
    .where("type", "=", "eval")
    .where(sql<boolean>`params like ${`%${judgeId}%`}`)
    .orderBy("number", "desc")
    .execute();
  return jobs.map(({ params, status }) => ({ ...EvalRun.parse(fromJson(params)), succeeded: status === "succeeded" }));
}

function samplesIn(runs: JobRun[]): Sample[] {
  const whole = new Set(
    runs
      .filter(({ sample, failures, succeeded }) => sample === null && !failures && succeeded)
      .map(({ split }) => split),
  );
  const samples = new Map<string, Sample>();
  for (const { split, sample, seed } of runs) {
    if (sample === null || whole.has(null) || whole.has(split)) continue;
    samples.set(`${split} ${sample} ${seed}`, { split, sample, seed });
  }
  return [...samples.values()];
}
