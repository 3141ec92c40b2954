import { resolve } from "node:path";
import type { Client } from "../../core/client.ts";
import { withClient } from "../connect.ts";
import { dataDirOf, findServer } from "../data-folder.ts";
import { failuresIn } from "../eval/failures.ts";
import { estimatesText } from "../eval/report.ts";
import { EXIT } from "../exit.ts";
import { budgetOf } from "../flags.ts";
import { onStop } from "../signals.ts";
import { note, plain, plainJson } from "../terminal.ts";
import { writeText } from "../text-file.ts";
import { applySuite } from "./apply.ts";
import { readEarlierBaseline, writeBaseline } from "./baseline-file.ts";
import type { RunFlags } from "./flags.ts";
import { withHost } from "./hosted.ts";
import { junitOf } from "./junit.ts";
import { lockSuite } from "./lock.ts";
import { baselineFor, planRun, type RunPlan } from "./plan.ts";
import { gateTitle, suiteJson, suiteText } from "./report.ts";
import { describeUnsupported, finishSuite, type SuiteRun } from "./run-suite.ts";
import { type LoadedSuite, shownPath, suiteName } from "./source.ts";
import { summaryOf } from "./summary.ts";

/** Returns the exit code. */
export async function runCommand(files: string[], flags: RunFlags): Promise<number> {
  const plan = await planRun(files, flags);
  return withClient(flags, (client) => runSuites(client, plan, flags), { wait: true });
}

/** The first job that was started under the budget flags. Later suites, and later rounds of `--watch`, share its ceiling. */
export interface Spending {
  firstJobId?: string;
}

const printJson = (suites: object[], plan: RunPlan): void =>
  console.log(plainJson(plan.sources.length === 1 ? suites[0] : { suites }));

export async function runSuites(
  client: Client,
  plan: RunPlan,
  flags: RunFlags,
  spending: Spending = {},
): Promise<number> {
  if (flags.dryRun) return estimateSuites(client, plan, flags);
  const { fresh, concurrency } = flags;
  const [budget, dataDir] = [budgetOf(flags), dataDirOf(flags)];
  const runs: SuiteRun[] = [];
  const stopped = new AbortController();

  async function runOne(source: LoadedSuite): Promise<void> {
    const budget_of = budget && spending.firstJobId;
    // After a change, a paused job would mix an app's old outputs with its new ones.
    const options = { fresh, concurrency, resume: !flags.watch, ...(budget_of ? { budget_of } : { budget }) };
    const applied = await applySuite(client, source, options);
    spending.firstJobId ??= applied.jobs[0]?.id;
    const run = await finishSuite(client, source, applied, {
      baseline: baselineFor(source, plan),
      fresh,
      stop: stopped.signal,
    });
    await show(client, run, flags, runs.length === 0);
    if (flags.baseline && run.gates.length === 0) {
      note(`${run.file} has no gates, so no drop can fail it. Add one, such as: gates: [{ fail_on: worse }]`);
    }
    runs.push(run);
  }

  const forget = onStop(() => stopped.abort());
  try {
    for (const source of plan.sources) {
      const unlock = await lockSuite(dataDir, source, stopped.signal);
      if (unlock) await withHost(dataDir, source, plan.host, runOne).finally(unlock);
    }
  } finally {
    forget();
  }
  if (runs.length === 0) return EXIT.incomplete;
  if (!flags.json) console.log(`\n${await whereToLook(dataDir, runs, flags)}`);
  if (flags.json) printJson(runs.map(suiteJson), plan);
  if (flags.junit) await writeText(flags.junit, await junitOf(client, runs));
  if (flags.summary) await writeText(flags.summary, summaryOf(runs));
  const wasStopped = runs.length < plan.sources.length;
  if (flags.saveBaseline && !wasStopped) await saveBaseline(flags.saveBaseline, runs, flags);
  if (wasStopped || runs.some(({ status }) => status === "incomplete")) return EXIT.incomplete;
  return runs.some(({ status }) => status === "failed") ? EXIT.gateFailed : EXIT.complete;
}

async function show(client: Client, run: SuiteRun, { json }: RunFlags, isFirst: boolean): Promise<void> {
  if (json) {
    for (const gate of run.gates) if (!gate.passed) note(`Gate ${gate.status}: ${gateTitle(gate)}: ${gate.message}`);
  } else console.log(`${isFirst ? "" : "\n"}${plain(suiteText(run, await failuresIn(client, run.jobs, run.report)))}`);
  for (const gap of run.gaps) note(gap);
}

/** The link has no token, since CI keeps what is printed. */
async function whereToLook(dataDir: string, [run, another]: SuiteRun[], { data }: RunFlags): Promise<string> {
  const server = await findServer(dataDir);
  if (!server) return `To see every output in the web app, run: whetstone${data ? ` --data "${data}"` : ""}`;
  const page = run && !another ? `/tasks/${run.ids.task_id}/evals/${run.ids.eval_id}/items` : "";
  return `Every output: ${server.url}${page}`;
}

async function estimateSuites(client: Client, plan: RunPlan, { fresh, json }: RunFlags): Promise<number> {
  const suites: object[] = [];
  for (const source of plan.sources) {
    const { estimates } = await applySuite(client, source, { fresh, dry_run: true });
    suites.push({ name: suiteName(source), estimates });
    if (!json) console.log(plain(`${suiteName(source)} (${shownPath(source.path)})\n\n${estimatesText(estimates)}\n`));
    for (const line of describeUnsupported(source)) note(line);
  }
  if (json) printJson(suites, plan);
  return EXIT.complete;
}

/** The file's other suites stay as they are. */
async function saveBaseline(path: string, runs: SuiteRun[], { baseline }: RunFlags): Promise<void> {
  if (runs.some(({ gaps }) => gaps.length > 0)) return note(`${path} was not written, since the run is incomplete.`);
  if (baseline && resolve(baseline) === resolve(path) && runs.some(({ status }) => status === "failed")) {
    return note(`${path} was not written, since a gate failed. To accept these scores, leave out --baseline.`);
  }
  const suites = await readEarlierBaseline(path);
  for (const { name, toSave } of runs) suites.set(name, toSave);
  await writeBaseline(path, suites);
  note(`Wrote ${path}.`);
}
