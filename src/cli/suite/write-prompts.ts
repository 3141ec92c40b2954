import type { Client, Schemas } from "../../core/client.ts";
import { invalid } from "../../core/errors.ts";
import { allOf } from "../../core/paging.ts";
import type { SuiteTarget } from "../../core/suites/suite-file.ts";
import { inlineText, placeOf, type TextOrFile } from "../../core/suites/texts.ts";
import { WHOLE_INPUT } from "../../core/workspace/template.ts";
import { checkWritable, readText, writeText } from "../text-file.ts";
import { codeEditor, setInYaml } from "./edit-source.ts";
import { type KeyPath, type LoadedSuite, mistakeAt, pathIn, shownPath } from "./source.ts";
import { appName, targetNames } from "./targets.ts";
import { textAt } from "./texts.ts";

type RunConfig = Schemas["RunConfigDetail"];

/** One of a target's prompts: how the suite gives it, and the winner's text. */
interface Slot {
  keys: KeyPath;
  given: TextOrFile | undefined;
  text: string;
}

export interface FileChange {
  path: string;
  before: string;
  after: string;
}

export interface WriteOptions {
  /** By default the one that the run config comes from. */
  target?: string;
  /** Also overwrite a text that the workbench has never seen. */
  force?: boolean;
  dryRun?: boolean;
}

/**
 * Writes a run config's prompts to the files of a suite's target, and to the suite itself where it has them in place.
 * Every change is worked out before any is made. `warnings` say what else differs, which is not written.
 */
export async function writePrompts(
  client: Client,
  source: LoadedSuite,
  runConfigId: string,
  { target: wanted, force, dryRun }: WriteOptions = {},
): Promise<{ changes: FileChange[]; warnings: string[] }> {
  if (source.format === "promptfoo")
    throw invalid("A promptfoo config's prompts can't be written back. Copy the text from the web app.");
  const config = await client.call("get_run_config", { id: runConfigId });
  const { index, target } = await chooseTarget(client, source, config, wanted);
  const stored = await allOf((cursor) => client.call("list_prompts", { task_id: config.task_id, cursor }));
  const known = new Set(stored.flatMap(({ system, template }) => [system, template]));
  const changes = new Map<string, FileChange>();

  for (const slot of await slotsOf(client, source, ["targets", index], target, config)) {
    const now = slot.given === undefined ? "" : await textAt(source, slot.keys, slot.given);
    if (now === slot.text) continue;
    if (now !== "" && !known.has(now) && !force) {
      throw mistakeAt(
        source,
        slot.keys,
        'This prompt has been edited since the last run, and the edit would be lost. Keep it with "whetstone run", or pass --force.',
      );
    }
    const place = placeOf(slot.given ?? "");
    const path = "file" in place ? pathIn(source, place.file) : source.path;
    const before = changes.get(path)?.before ?? (await readText("prompt", path));
    const after = "file" in place ? slot.text : await editSuite(source, changes.get(path)?.after ?? before, slot);
    if ("file" in place && (changes.get(path)?.after ?? after) !== after) {
      throw mistakeAt(
        source,
        slot.keys,
        `Two prompts share ${shownPath(path)}, and now differ. Give each a file of its own.`,
      );
    }
    changes.set(path, { path, before, after });
  }
  if (!dryRun) {
    for (const { path } of changes.values()) await checkWritable(path);
    for (const { path, after } of changes.values()) await writeText(path, after);
  }
  return { changes: [...changes.values()], warnings: warningsOf(target, config) };
}

async function editSuite(source: LoadedSuite, text: string, { keys, given, text: prompt }: Slot): Promise<string> {
  const setValue = source.format === "code" ? await codeEditor(source.path) : setInYaml;
  const edited =
    typeof given === "object"
      ? setValue(text, [...keys, "text"], prompt, "text")
      : setValue(text, keys, inlineText(prompt), "model");
  if (edited !== undefined) return edited;
  throw mistakeAt(
    source,
    keys,
    "This prompt is computed or shared, so it can't be rewritten in place. Move it to a file, and name that.",
  );
}

async function chooseTarget(client: Client, source: LoadedSuite, config: RunConfig, wanted: string | undefined) {
  const names = targetNames(source);
  const all = source.suite.targets.map((target, index) => ({ target, index, name: names[index] ?? "" }));
  if (wanted !== undefined && !names.includes(wanted)) {
    throw invalid(`The suite has no target "${wanted}". Its targets are: ${names.join(", ")}.`);
  }
  const field = config.kind === "app" ? "app" : "model";
  const fitting = all.filter(({ target, name }) => field in target && (wanted ?? name) === name);
  if (config.kind === "logged" || fitting.length === 0) {
    throw invalid(
      `"${config.name}" has no prompts that fit ${wanted === undefined ? "a target of the suite" : `the target "${wanted}"`}.`,
    );
  }
  let root: Schemas["RunConfig"] = config;
  while (root.parent_id) root = await client.call("get_run_config", { id: root.parent_id });
  const origin = fitting.find(
    ({ name }) =>
      appName(source, name) === config.app_name || [root.name, root.name.replace(/ \(\d+\)$/, "")].includes(name),
  );
  const chosen = origin ?? (fitting.length === 1 ? fitting[0] : undefined);
  if (chosen) return chosen;
  throw invalid(`Say which target gets the prompts, with --target: ${fitting.map(({ name }) => name).join(", ")}.`);
}

async function slotsOf(
  client: Client,
  source: LoadedSuite,
  keys: KeyPath,
  target: SuiteTarget,
  config: RunConfig,
): Promise<Slot[]> {
  if ("app" in target) {
    return Object.entries(config.prompts ?? {}).map(([name, text]) => {
      const given = target.prompts?.[name];
      if (given === undefined)
        throw mistakeAt(
          source,
          keys,
          `"${config.name}" has a prompt "${name}", and this target has none. Add it to prompts.`,
        );
      return { keys: [...keys, "prompts", name], given, text };
    });
  }
  if (!("model" in target) || config.prompt_id === null) return [];
  const { system, template } = await client.call("get_prompt", { id: config.prompt_id });
  return [
    { keys: [...keys, "system"], given: target.system, text: system ?? "" },
    { keys: [...keys, "prompt"], given: target.prompt, text: template ?? (target.prompt ? `{{${WHOLE_INPUT}}}` : "") },
  ];
}

function warningsOf(target: SuiteTarget, { name, model, parameters, quotes }: RunConfig): string[] {
  const { extra_headers: _, ...settings } = { model, ...parameters };
  const differing = Object.entries("model" in target ? settings : {})
    .filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(Reflect.get(target, key)))
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  return [
    ...(differing.length > 0
      ? [`"${name}" was scored with settings that the suite lacks. Add them: ${differing.join(", ")}.`]
      : []),
    ...(quotes.flagged ? [`"${name}" quotes val or test rows, so its scores on them can't be trusted.`] : []),
  ];
}
