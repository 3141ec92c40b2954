import type { Client } from "../../core/client.ts";
import { canFail } from "../../core/evals/scores.ts";
import type { Job } from "../../core/jobs/job.ts";
import { isModelJudged } from "../../core/judges/index.ts";
import { type PeoplesCheck, UNCHECKED } from "../../core/reviews/checks.ts";
import type { GateResult } from "../../core/suites/gates.ts";
import { followJobs } from "../eval/jobs.ts";
import type { Report } from "../eval/report.ts";
import { cutOffAdvice, explainUnfinished, reportOn } from "../eval/run.ts";
import type { Applied } from "./apply.ts";
import { baselineOf, type SuiteBaseline } from "./baseline-file.ts";
import { type Change, compareTargets, type SuiteScores } from "./compare.ts";
import { decideGates, scoreOf } from "./gates.ts";
import { type LoadedSuite, shownPath, suiteName } from "./source.ts";

export type BaselineChange = Change & { target: string; score: SuiteScores["scores"][number]; people?: PeoplesCheck };

export interface SuiteRun {
  name: string;
  file: string;
  status: "passed" | "failed" | "incomplete";
  ids: Pick<Applied, "task_id" | "eval_id">;
  jobs: Job[];
  report: Report;
  scores: SuiteScores;
  gates: GateResult[];
  /** Against the baseline file. */
  changes: BaselineChange[];
  /** What was not run or not scored, a line each. */
  gaps: string[];
  /** What `--save-baseline` would write. */
  toSave: SuiteBaseline;
}

/** Waits for a suite's jobs, and decides its gates. */
export async function finishSuite(
  client: Client,
  source: LoadedSuite,
  { jobs: started, targets, task_id, eval_id, eval_config_id }: Applied,
  { baseline, fresh, stop }: { baseline: SuiteScores["baseline"]; fresh?: boolean; stop: AbortSignal },
): Promise<SuiteRun> {
  const jobs = await followJobs(client, started, stop);
  const stored = await reportOn(client, jobs, source.suite.by_label);
  // The workbench numbers each version of a target, which the suite knows by one name.
  const results = stored.results.map((result, index) => ({ ...result, run_config_name: targets[index] ?? "" }));
  const rowScores = await client.call("get_row_scores", { job_ids: jobs.map(({ id }) => id) });
  const scores: SuiteScores = { ...rowScores, targets, baseline };
  const { gates: wanted = [] } = source.suite;
  const gates = decideGates(wanted, scores);
  const gaps = [
    ...(await explainUnfinished(client, jobs, { fresh })),
    ...results.flatMap((result) =>
      result.cut_off_blocks_verdict ? cutOffAdvice(result, "max_tokens", "reasoning_effort") : [],
    ),
    ...describeUnsupported(source),
  ];
  const isShort = results.some(({ scored, total }) => scored < total);
  if (isShort && gaps.length === 0)
    gaps.push("The eval is incomplete, since items changed while it ran. Run it again.");
  const has = (status: GateResult["status"]): boolean => gates.some((gate) => gate.status === status);

  // A measure such as latency differs in every run, and would change every line of the baseline.
  const compared = wanted.filter((gate) => gate.fail_on ?? gate.margin).map((gate) => scoreOf(gate, scores.scores));
  const saved = scores.scores.filter((score, index) => index === 0 || canFail(score) || compared.includes(score));
  const config = baseline && eval_config_id && (await client.call("get_eval_config", { id: eval_config_id }));
  // A baseline file holds no outputs, so no review queue can check a gain over it.
  const peopleOn = ({ verdict }: Change, score: BaselineChange["score"]): PeoplesCheck | undefined =>
    verdict === "better" && config && isModelJudged(config.judge, scores.scores, score) ? UNCHECKED : undefined;
  const changes = (baseline ? saved : []).flatMap((score) =>
    compareTargets(scores, score).flatMap((change, index) =>
      change.type === "change"
        ? { ...change, score, target: targets[index] ?? "", people: peopleOn(change, score) }
        : [],
    ),
  );
  return {
    name: suiteName(source),
    file: shownPath(source.path),
    ids: { task_id, eval_id },
    status: gaps.length > 0 || has("undecided") ? "incomplete" : has("failed") ? "failed" : "passed",
    report: { ...stored, results },
    toSave: baselineOf(
      rowScores,
      targets,
      saved.map(({ key }) => key),
    ),
    ...{ jobs, scores, gates, changes, gaps },
  };
}

export const describeUnsupported = ({ unsupported = [], path }: LoadedSuite): string[] =>
  unsupported.length === 0
    ? []
    : [
        `The eval is incomplete, since ${shownPath(path)} asks for what can't be run here:`,
        ...unsupported.map((line) => `  ${line}`),
      ];
