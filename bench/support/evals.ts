import { appendFileSync, cpSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Bench } from "./bench.ts";
import { startModel } from "./model.ts";
import { measured, newFolder, program, type Run } from "./processes.ts";
import { expectCount } from "./samples.ts";
import { rightAnswers, TEMPLATE, ticketsCsv } from "./tickets.ts";
import { whetstone } from "./whetstone.ts";

export interface Workload {
  items: number;
  model: "instant" | "slow";
  concurrency: number;
}

export const FULL_CONCURRENCY = 32;
export const flatOut = (items: number): Workload => ({ items, model: "instant", concurrency: FULL_CONCURRENCY });

export function ticketsFile({ scratch }: Bench, items: number): string {
  const path = join(scratch, `tickets-${items}.csv`);
  if (!existsSync(path)) writeFileSync(path, ticketsCsv(items));
  return path;
}

/** Gives the work a model server of its own, and checks that each item was sent exactly once. */
export async function againstModel<T>(bench: Bench, items: number, work: (url: string) => Promise<T>): Promise<T> {
  const model = await startModel(bench);
  const result = await work(model.url);
  expectCount("model calls", await model.ask("calls"), items);
  return result;
}

const Printed = z.object({ results: z.tuple([z.object({ scored: z.number(), mean: z.number() })]) });

export type EvalRun = Run & { dataDir: string };

/** `whetstone eval` on an empty data folder. `target` has the flags that say what answers. */
export async function runEvalWith(
  bench: Bench,
  { items, concurrency }: Workload,
  target: string[],
  cwd?: string,
): Promise<EvalRun> {
  const dataDir = newFolder(bench);
  const command = whetstone(bench, "eval", ticketsFile(bench, items), "--data", dataDir, "--json");
  const flags = ["--concurrency", String(concurrency), "--expected", "category"];
  const run = await measured(bench, [...command, ...flags, ...target], { cwd });
  const [{ scored, mean }] = Printed.parse(JSON.parse(run.stdout)).results;
  expectCount("right answers", Math.round(mean * scored), rightAnswers(items));
  return { ...run, dataDir };
}

export const runEval = (bench: Bench, workload: Workload): Promise<EvalRun> =>
  againstModel(bench, workload.items, (url) =>
    runEvalWith(bench, workload, ["--model", `custom/${workload.model}`, "--base-url", url, "--prompt", TEMPLATE]),
  );

export function runFetchLoop(bench: Bench, { items, model, concurrency }: Workload): Promise<Run> {
  return againstModel(bench, items, async (url) => {
    const args = [ticketsFile(bench, items), url, model, String(concurrency)];
    const run = await measured(bench, [program(bench, "fetch-loop"), ...args]);
    expectCount("right answers", Number(run.stdout), rightAnswers(items));
    return run;
  });
}

let large: Promise<EvalRun> | undefined;

/** An eval of 100,000 items. It runs once, and later measures use the workspace that it leaves. */
export const largeEval = (bench: Bench): Promise<EvalRun> => (large ??= runEval(bench, flatOut(100_000)));

/** A data folder of the caller's own, with 100,000 scored items. */
export async function largeWorkspace(bench: Bench): Promise<string> {
  const dataDir = newFolder(bench);
  cpSync((await largeEval(bench)).dataDir, dataDir, { recursive: true });
  // Unless the copy is on disk, the server's first sync writes all of it, which would count as the server's stall.
  appendFileSync(join(dataDir, "whetstone.db"), new Uint8Array(), { flush: true });
  return dataDir;
}
