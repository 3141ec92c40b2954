import { basename } from "node:path";
import { type DescribedTool, parseTools } from "../../core/agents/described-tools.ts";
import type { Client } from "../../core/client.ts";
import { invalid } from "../../core/errors.ts";
import { clip } from "../../core/format.ts";
import { allOf } from "../../core/paging.ts";
import type { SuiteTarget } from "../../core/suites/suite-file.ts";
import type { Candidate } from "../eval/candidates.ts";
import { readTools } from "../tools-file.ts";
import { programIn } from "./programs.ts";
import { at, type KeyPath, type LoadedSuite, suiteName, uniqueNames } from "./source.ts";
import { existingFile, textAt } from "./texts.ts";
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
  if ("logged" in target) return target.logged === true ? "logged" : target.logged;
  const { app } = target;
  if (typeof app === "string") return app.replace(/^(\.\/|https?:\/\/)|\?.*/g, "");
  if ("file" in app) return app.name?.startsWith("default.") ? "app" : basename(app.file);
  return "url" in app ? usualName({ app: app.url }) : "app";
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
        : { definition: await definitionOf(source, keys, target, name), id: undefined },
    );
    const { simulated_user } = source.suite;
    const talks = simulated_user && definition.kind !== "logged" && !definition.simulated_user;
    // A stored run config can't be given a user, so a copy of it is.
    resolved.push(
      talks
        ? { name, definition: { ...definition, name, simulated_user } }
        : { name, definition: { ...definition, name }, id },
    );
  }
  return resolved;
}

async function definitionOf(
  source: LoadedSuite,
  keys: KeyPath,
  target: Exclude<SuiteTarget, { run_config: string }>,
  name: string,
): Promise<Candidate> {
  if ("logged" in target) return { kind: "logged", output_column: target.logged === true ? undefined : target.logged };
  if ("app" in target) return appOf(source, keys, target, name);
  const { name: _, model, base_url, system, prompt, tools, simulated_user, ...parameters } = target;
  return {
    model,
    base_url,
    system: system && (await textAt(source, [...keys, "system"], system)),
    template: prompt && (await textAt(source, [...keys, "prompt"], prompt)),
    parameters,
    simulated_user,
    described_tools: tools ? await toolsAt(source, [...keys, "tools"], tools) : undefined,
  };
}

/** Each target has an app of its own, so that two with one program can differ in their versions and secrets. */
async function appOf(
  source: LoadedSuite,
  keys: KeyPath,
  {
    name: _,
    app,
    prompts: given = {},
    timeout_seconds,
    simulated_user,
    ...settings
  }: Extract<SuiteTarget, { app: unknown }>,
  name: string,
): Promise<Candidate> {
  const program = await at(source, [...keys, "app"], () => programIn(source, app));
  const prompts: Record<string, string> = {};
  for (const [key, text] of Object.entries(given)) prompts[key] = await textAt(source, [...keys, "prompts", key], text);
  return {
    app: { name: appName(source, name), program: { timeout_seconds, ...program }, prompts, ...settings },
    prompts,
    simulated_user,
  };
}

export const appName = (source: LoadedSuite, target: string): string => clip(`${suiteName(source)}: ${target}`, 200);

const toolsAt = (source: LoadedSuite, keys: KeyPath, given: string | unknown[]): Promise<DescribedTool[]> =>
  at(source, keys, async () =>
    typeof given === "string" ? readTools(await existingFile(source, keys, given)) : parseTools(given, "`tools`"),
  );

/** A run config belongs to one task, so one of another task is copied. */
async function fromWorkbench(client: Client, wanted: string, taskId?: string): Promise<Omit<ResolvedTarget, "name">> {
  const config = await findInWorkbench(client, "run config", wanted, taskId, (task_id) =>
    allOf((cursor) => client.call("list_run_configs", { task_id, cursor })),
  );
  const id = config.task_id === taskId ? config.id : undefined;
  const { kind, model, base_url, prompt_id, parameters, tools, skills, described_tools, simulated_user } = config;
  if (kind === "logged") return { id, definition: { kind, output_column: config.output_column } };
  if (kind === "app") {
    const { app_id, prompts } = await client.call("get_run_config", { id: config.id });
    return { id, definition: { kind, app_id, prompts, simulated_user } };
  }
  if (kind !== "model" || model === null || prompt_id === null) {
    throw invalid(`The run config "${config.name}" was imported and can't run. Derive one that has a model from it.`);
  }
  const { system, template } = await client.call("get_prompt", { id: prompt_id });
  const skill_ids = skills.map((skill) => skill.id);
  return {
    id,
    definition: {
      model,
      base_url: base_url ?? undefined,
      system,
      template,
      parameters,
      tools,
      skill_ids,
      described_tools,
      simulated_user,
    },
  };
}
