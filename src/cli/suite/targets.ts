import type { Client } from "../../core/client.ts";
import { invalid } from "../../core/errors.ts";
import { allOf } from "../../core/paging.ts";
import type { SuiteTarget } from "../../core/suites/suite-file.ts";
import type { Candidate } from "../eval/candidates.ts";
import { at, type KeyPath, type LoadedSuite, uniqueNames } from "./source.ts";
import { textAt } from "./texts.ts";
import { findInWorkbench } from "./workbench.ts";

export interface ResolvedTarget {
  /** What reports, gates and the baseline call it. */
  name: string;
  definition: Candidate;
  /** The run config itself, where it is one of the suite's task. */
  id?: string;
}

function usualName(target: SuiteTarget): string {
  if ("model" in target) return target.model;
  if ("run_config" in target) return target.run_config;
  return "app" in target ? "app" : "logged";
}

export const targetNames = (source: LoadedSuite): string[] =>
  uniqueNames(
    source,
    "targets",
    source.suite.targets.map((target) => ({ name: target.name, usual: usualName(target) })),
  );

/** `taskId` is that of the workbench's task, where the suite names one. */
export async function resolveTargets(client: Client, source: LoadedSuite, taskId?: string): Promise<ResolvedTarget[]> {
  const names = targetNames(source);
  const resolved: ResolvedTarget[] = [];
  for (const [index, target] of source.suite.targets.entries()) {
    const keys = ["targets", index];
    const name = names[index] ?? "";
    const { definition, id } = await at(source, keys, async () =>
      "run_config" in target
        ? fromWorkbench(client, target.run_config, taskId)
        : { definition: await definitionOf(source, keys, target), id: undefined },
    );
    resolved.push({ name, definition: { ...definition, name }, id });
  }
  return resolved;
}

async function definitionOf(
  source: LoadedSuite,
  keys: KeyPath,
  target: Exclude<SuiteTarget, { run_config: string }>,
): Promise<Candidate> {
  if ("logged" in target) return { kind: "logged" };
  if ("app" in target) throw invalid("An app can't be a suite's target yet.");
  const { name: _, model, base_url, system, prompt, ...parameters } = target;
  return {
    model,
    base_url,
    system: system && (await textAt(source, [...keys, "system"], system)),
    template: prompt && (await textAt(source, [...keys, "prompt"], prompt)),
    parameters,
  };
}

/** A run config belongs to one task, so one of another task is copied. */
async function fromWorkbench(client: Client, wanted: string, taskId?: string): Promise<Omit<ResolvedTarget, "name">> {
  const config = await findInWorkbench(client, "run config", wanted, taskId, (task_id) =>
    allOf((cursor) => client.call("list_run_configs", { task_id, cursor })),
  );
  const id = config.task_id === taskId ? config.id : undefined;
  const { kind, model, base_url, prompt_id, parameters, tools, skills } = config;
  if (kind === "logged") return { id, definition: { kind } };
  if (kind !== "model" || model === null || prompt_id === null) {
    throw invalid(`The run config "${config.name}" was imported and can't run. Derive one that has a model from it.`);
  }
  const { system, template } = await client.call("get_prompt", { id: prompt_id });
  const skill_ids = skills.map((skill) => skill.id);
  return { id, definition: { model, base_url: base_url ?? undefined, system, template, parameters, tools, skill_ids } };
}
