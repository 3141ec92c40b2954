import { variablesIn } from "../../core/workspace/template.ts";
import type { Caller } from "../../operations/caller.ts";
import type { Tx } from "../../storage/store.ts";
import type { Workspace } from "../../workspace/index.ts";
import type { KilnTaskFolder, Note } from "./folder.ts";
import type { KilnRunConfig } from "./records.ts";

interface PromptSource {
  name: string;
  prompt: string;
  chain_of_thought_instructions?: string | null;
}

/** Kiln's prompts have no variables, so any braces in them are text. */
const asLiteral = (text: string): string =>
  text.replace(/\{\{[^{}]*\}\}/g, (braces) => (variablesIn(braces).length > 0 ? `\\${braces}` : braces));

const lastId = (path: string | null | undefined): string | undefined => path?.split("::").at(-1);

function promptOf(task: KilnTaskFolder, config: KilnRunConfig, note: Note): PromptSource {
  const { prompt_id } = config.run_config_properties;
  const id = lastId(prompt_id);
  const finetune = task.finetunes.find((other) => other.id === id);
  const stored =
    config.prompt ??
    task.prompts.find((other) => other.id === id) ??
    task.runConfigs.find((other) => other.id === id)?.prompt ??
    (finetune && { name: finetune.name, prompt: finetune.system_message });
  if (stored) return stored;
  if (prompt_id !== "simple_prompt_builder") {
    note("A run config's prompt is not in the project. It has the task's instruction in its place.");
  }
  const requirements = task.requirements.flatMap(({ instruction }) => (instruction ? `- ${instruction}` : []));
  return { name: "Instruction", prompt: [task.instruction, requirements.join("\n")].filter(Boolean).join("\n\n") };
}

function modelOf(task: KilnTaskFolder, { run_config_properties }: KilnRunConfig): string {
  const { model_name, model_provider_name } = run_config_properties;
  const finetune = task.finetunes.find(({ id }) => id === lastId(model_name));
  return [model_provider_name, finetune?.name ?? model_name].filter(Boolean).join("/");
}

/** Stores the prompts and run configs, and returns the run configs' ids by Kiln's. */
export async function storeRunConfigs(
  workspace: Workspace,
  tx: Tx,
  caller: Caller,
  task_id: string,
  task: KilnTaskFolder,
  note: Note,
): Promise<{ prompts: number; configIds: Map<string, string> }> {
  const promptIds = new Set<string>();
  const byText = new Map<string, string>();
  async function storePrompt(source: PromptSource, ownName: boolean): Promise<string> {
    const system = asLiteral([source.prompt, source.chain_of_thought_instructions].filter(Boolean).join("\n\n"));
    // Kiln freezes a copy of a prompt for every run config that uses it.
    const same = ownName ? undefined : byText.get(system);
    const id = same ?? (await workspace.prompts.create(tx, { task_id, name: source.name, system }, caller)).id;
    if (!byText.has(system)) byText.set(system, id);
    promptIds.add(id);
    return id;
  }

  for (const prompt of task.prompts) await storePrompt(prompt, true);
  for (const _ of task.finetunes) note("A fine-tune was left out, except for its prompt and its results.");
  const configIds = new Map<string, string>();
  for (const config of task.runConfigs) {
    const { temperature, top_p, tools_config } = config.run_config_properties;
    if (tools_config?.tools.length) note("A run config's tools were left out.");
    note("A run config keeps its results, and needs a model before it runs again.");
    const prompt_id = await storePrompt(promptOf(task, config, note), false);
    const parameters = { temperature: temperature ?? undefined, top_p: top_p ?? undefined };
    // A twin would be taken for the same run config, and their results would mix.
    const hasNamesake = task.runConfigs.some((other) => other !== config && other.name === config.name);
    const name = hasNamesake ? `${config.name} (${config.id})` : config.name;
    const model = modelOf(task, config);
    const made = await workspace.runConfigs.create(
      tx,
      { task_id, kind: "imported", name, model, prompt_id, parameters },
      caller,
    );
    configIds.set(config.id, made.id);
  }
  const defaultId = configIds.get(task.default_run_config_id ?? "");
  if (defaultId) await workspace.tasks.setDefault(tx, task_id, defaultId);
  return { prompts: promptIds.size, configIds };
}
