import { basename } from "node:path";
import type { InputOf } from "../../core/client.ts";
import { invalid } from "../../core/errors.ts";
import { clip, oneLine } from "../../core/format.ts";
import { isCustom } from "../../core/models/model.ts";
import type { AppDefinition } from "../../core/workspace/apps.ts";
import { variablesIn } from "../../core/workspace/template.ts";
import { callParametersOf, maxTokensOf } from "../call-flags.ts";
import { readText } from "../text-file.ts";
import { readTools } from "../tools-file.ts";
import type { EvalFlags, PromptFlag, PromptFlags } from "./flags.ts";
import { appCandidatesOf } from "./targets.ts";

/** A run config that has no task yet. */
export type Candidate = Omit<InputOf<"create_run_config">, "task_id"> & { app?: AppDefinition };

const LABEL_LENGTH = 40;

/** `--base-url` is for the custom provider alone. */
export const addressOf = (model: string, { baseUrl }: EvalFlags): string | undefined =>
  isCustom(model) ? baseUrl : undefined;

/** Every model with every prompt, and every app, the baseline first. */
export async function candidatesOf(
  promptFlags: PromptFlags,
  flags: EvalFlags,
  otherModels: string[] = [],
): Promise<Candidate[]> {
  const models = [
    ...(flags.model ?? []),
    flags.judgeModel ?? [],
    flags.userModel ?? [],
    flags.embeddingModel ?? [],
    ...otherModels,
  ].flat();
  if (flags.baseUrl && !models.some((model) => addressOf(model, flags))) {
    throw invalid("--base-url is the address of the custom provider. Name its model as custom/NAME.");
  }
  const apps = await appCandidatesOf(flags);
  if (flags.output)
    return flags.output.map((column, _, all) => ({
      kind: "logged",
      output_column: all.length > 1 ? column : undefined,
    }));
  if (!flags.model && apps.length === 0) {
    throw invalid(
      "Name a model with --model PROVIDER/NAME, your app with --target, or a column of logged outputs with --output.",
    );
  }
  const prompted = await modelCandidatesOf(promptFlags, flags);
  // Flags are listed in the order in which they first appeared.
  const first = Object.keys(flags).find((flag) => flag === "model" || flag === "target");
  const simulated_user = simulatedUserOf(flags);
  const all: Candidate[] = first === "target" ? [...apps, ...prompted] : [...prompted, ...apps];
  return all.map((candidate) => ({ ...candidate, simulated_user }));
}

function simulatedUserOf(flags: EvalFlags): Candidate["simulated_user"] {
  const { userModel: model, userGoal: goal, maxTurns: max_turns } = flags;
  if (model !== undefined) return { model, base_url: addressOf(model, flags), goal, max_turns };
  if (goal === undefined && max_turns === undefined) return undefined;
  throw invalid("--user-goal and --max-turns are for a simulated user. Name its model with --user-model.");
}

async function modelCandidatesOf(promptFlags: PromptFlags, flags: EvalFlags): Promise<Candidate[]> {
  const parameters = {
    temperature: flags.temperature,
    max_tokens: maxTokensOf(flags),
    max_rounds: flags.maxRounds,
    ...callParametersOf(flags),
  };
  if (!flags.model) {
    const given = [...promptFlags.system, ...promptFlags.prompt, flags.tools, ...Object.values(parameters)];
    if (given.every((value) => value === undefined)) return [];
    throw invalid(
      "--prompt, --system, --tools, --header and a model's settings need a --model. For your app, use --target-prompt or --target-header.",
    );
  }
  const [systems, prompts] = [await readAll("system", promptFlags), await readAll("prompt", promptFlags)];
  const pairs = systems.flatMap((system) => prompts.map((prompt) => ({ system, prompt })));
  for (const { system, prompt } of pairs) {
    if (!prompt || variablesIn(`${system?.text ?? ""}\n${prompt.text}`).length > 0) continue;
    throw invalid(
      `The prompt ${prompt.label} has no {{column}}, so every row would get the same request. Put a column's name in double braces, or give the text with --system.`,
    );
  }
  const described_tools = flags.tools === undefined ? undefined : await readTools(flags.tools);
  return flags.model.flatMap((model) =>
    pairs.map(({ system, prompt }) => ({
      name: [model, systems.length > 1 && system?.label, prompt?.label].filter(Boolean).join(", ").slice(0, 200),
      model,
      base_url: addressOf(model, flags),
      system: system?.text,
      template: prompt?.text,
      parameters,
      described_tools,
    })),
  );
}

type Labelled = { label: string; text: string };

/** Where the flag is not given, its one choice is to have no such text. */
async function readAll(kind: keyof PromptFlags, flags: PromptFlags): Promise<Array<Labelled | undefined>> {
  return flags[kind].length > 0 ? Promise.all(flags[kind].map((flag) => read(kind, flag))) : [undefined];
}

async function read(kind: keyof PromptFlags, flag: PromptFlag): Promise<Labelled> {
  if ("path" in flag) return { label: basename(flag.path), text: await readText(kind, flag.path) };
  const line = oneLine(flag.text);
  if (line === "" && kind === "prompt")
    throw invalid("--prompt is empty. Give the user message, with {{column}} where a row's text goes.");
  return { label: `"${clip(line, LABEL_LENGTH)}"`, text: flag.text };
}
