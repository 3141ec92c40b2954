import { resolve } from "node:path";
import { invalid } from "../../core/errors.ts";
import { checkWritable } from "../text-file.ts";
import { readBaseline, readEarlierBaseline, type SuiteBaseline } from "./baseline-file.ts";
import { findSuites } from "./find.ts";
import type { RunFlags } from "./flags.ts";
import { type Host, readRequest } from "./hosted.ts";
import { loadSuite } from "./load.ts";
import { type LoadedSuite, shownPath, suiteName } from "./source.ts";

export interface RunPlan {
  sources: LoadedSuite[];
  baselines: Map<string, SuiteBaseline> | undefined;
  /** The process that called `evaluate`, if the suite has functions there. */
  host?: Host;
}

/** Reads every suite and checks every path, so that a mistake in the last is found before the first is paid for. */
export async function planRun(files: string[], flags: RunFlags): Promise<RunPlan> {
  const request = flags.fromLibrary ? await readRequest() : undefined;
  const sources = request ? [request.source] : await loadAll(files);
  if (flags.baseline ?? flags.saveBaseline) refuseSharedNames(sources);
  for (const path of [flags.saveBaseline, flags.junit, flags.summary])
    if (path !== undefined) await checkWritable(path);
  if (flags.saveBaseline) await readEarlierBaseline(flags.saveBaseline);
  return {
    sources,
    host: request?.host,
    baselines: flags.baseline === undefined ? undefined : await readBaseline(flags.baseline),
  };
}

async function loadAll(paths: string[]): Promise<LoadedSuite[]> {
  const sources: LoadedSuite[] = [];
  for (const file of new Set((await findSuites(paths)).map((file) => shownPath(resolve(file))))) {
    sources.push(await loadSuite(file));
  }
  return sources;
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

export function baselineFor(source: LoadedSuite, { sources, baselines }: RunPlan): SuiteBaseline | null | undefined {
  if (!baselines) return undefined;
  // An unnamed suite goes by its folder, which CI may check out under another name.
  const [only] = baselines.size === 1 && sources.length === 1 && !source.suite.name ? baselines.values() : [];
  return baselines.get(suiteName(source)) ?? only ?? null;
}
