import { resolve } from "node:path";
import type { Client } from "../../core/client.ts";
import { invalid } from "../../core/errors.ts";
import { withClient } from "../connect.ts";
import { failuresIn } from "../eval/failures.ts";
import { estimatesText } from "../eval/report.ts";
import { EXIT } from "../exit.ts";
import { budgetOf } from "../flags.ts";
import { onStop } from "../signals.ts";
import { note, plain, plainJson } from "../terminal.ts";
import { checkWritable, writeText } from "../text-file.ts";
import { applySuite } from "./apply.ts";
import { readBaseline, readEarlierBaseline, type SuiteBaseline, writeBaseline } from "./baseline-file.ts";
import { findSuites } from "./find.ts";
import type { RunFlags } from "./flags.ts";
import { junitOf } from "./junit.ts";
import { loadSuite } from "./load.ts";
import { gateTitle, suiteJson, suiteText } from "./report.ts";
import { describeUnsupported, finishSuite, type SuiteRun } from "./run-suite.ts";
import { type LoadedSuite, shownPath, suiteName } from "./source.ts";
import { summaryOf } from "./summary.ts";

/** Returns the exit code. */
export async function runCommand(files: string[], flags: RunFlags): Promise<number> {
  const plan = await planRun(files, flags);
  return withClient(flags, (client) => runSuites(client, plan, flags));
}

export interface RunPlan {
  sources: LoadedSuite[];
  baselines: Map<string, SuiteBaseline> | undefined;
}

/** Reads every suite and checks every path, so that a mistake in the last is found before the first is paid for. */
export async function planRun(files: string[], flags: RunFlags): Promise<RunPlan> {
  const sources: LoadedSuite[] = [];
  for (const file of new Set((await findSuites(files)).map((file) => shownPath(resolve(file))))) {
    sources.push(await loadSuite(file));
  }
  if (flags.baseline ?? flags.saveBaseline) refuseSharedNames(sources);
  for (const path of [flags.saveBaseline, flags.junit, flags.summary])
    if (path !== undefined) await checkWritable(path);
  if (flags.saveBaseline) await readEarlierBaseline(flags.saveBaseline);
  return { sources, baselines: flags.baseline === undefined ? undefined : await readBaseline(flags.baseline) };
}

function refuseSharedNames(sources: LoadedSuite[]): void {
  const files = new Map<string, string>();
  for (const source of sources) {
    const [name, file] = [suiteName(source), shownPath(source.path)];
    if (files.has(name)) {
      throw invalid(
        `${files.get(name)} and ${file} are both named "${name}", so a baseline can't tell them apart. Give one a \`name\`.`,
      );
    }
    files.set(name, file);
  }
}

function baselineFor(source: LoadedSuite, { sources, baselines }: RunPlan): SuiteBaseline | null | undefined {
  if (!baselines) return undefined;
  // An unnamed suite goes by its folder, which CI may check out under another name.
  const [only] = baselines.size === 1 && sources.length === 1 && !source.suite.name ? baselines.values() : [];
  return baselines.get(suiteName(source)) ?? only ?? null;
}

const printJson = (suites: object[], plan: RunPlan): void =>
  console.log(plainJson(plan.sources.length === 1 ? suites[0] : { suites }));

export async function runSuites(client: Client, plan: RunPlan, flags: RunFlags): Promise<number> {
  if (flags.dryRun) return estimateSuites(client, plan, flags);
  const { fresh, concurrency } = flags;
  const budget = budgetOf(flags);
  const runs: SuiteRun[] = [];
  const stopped = new AbortController();
  const forget = onStop(() => stopped.abort());
  try {
    for (const source of plan.sources) {
      if (stopped.signal.aborted) break;
      const budget_of = budget && runs[0]?.jobs[0]?.id;
      const applied = await applySuite(client, source, {
        fresh,
        concurrency,
        ...(budget_of ? { budget_of } : { budget }),
      });
      const run = await finishSuite(client, source, applied, {
        baseline: baselineFor(source, plan),
        fresh,
        stop: stopped.signal,
      });
      await show(client, run, flags, runs.length === 0);
      runs.push(run);
    }
  } finally {
    forget();
  }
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
