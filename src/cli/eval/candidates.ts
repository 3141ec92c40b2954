import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import type { InputOf } from "../../core/client.ts";
import { invalid, messageOf } from "../../core/errors.ts";
import type { EvalFlags, PromptFlag } from "./command.ts";

/** A run config that has no task yet. */
export type Candidate = Omit<InputOf<"create_run_config">, "task_id">;

const LABEL_LENGTH = 40;

/** `--base-url` is for the custom provider alone. */
export const addressOf = (model: string, { baseUrl }: EvalFlags): string | undefined =>
  model.startsWith("custom/") ? baseUrl : undefined;

/** Every model with every prompt, the baseline first. */
export async function candidatesOf(promptFlags: PromptFlag[], flags: EvalFlags): Promise<Candidate[]> {
  const models = [...(flags.model ?? []), ...(flags.judgeModel ? [flags.judgeModel] : [])];
  if (flags.baseUrl && !models.some((model) => addressOf(model, flags))) {
    throw invalid("--base-url is the address of the custom provider. Name its model as custom/NAME.");
  }
  if (flags.output) return [{ kind: "logged" }];
  if (!flags.model)
    throw invalid("Name a model with --model PROVIDER/NAME, or a column of logged outputs with --output.");
  const prompts = promptFlags.length > 0 ? await Promise.all(promptFlags.map(readPrompt)) : [undefined];
  return flags.model.flatMap((model) =>
    prompts.map((prompt) => ({
      name: (prompt ? `${model}, ${prompt.label}` : model).slice(0, 200),
      model,
      base_url: addressOf(model, flags),
      system: flags.system,
      template: prompt?.template,
      parameters: { temperature: flags.temperature, max_tokens: flags.maxTokens },
    })),
  );
}

async function readPrompt(flag: PromptFlag): Promise<{ label: string; template: string }> {
  if ("text" in flag) {
    const line = flag.text.replace(/\s+/g, " ").trim();
    if (line === "")
      throw invalid("--prompt is empty. Give the user message, with {{column}} where a row's text goes.");
    return {
      label: `"${line.length > LABEL_LENGTH ? `${line.slice(0, LABEL_LENGTH - 1)}…` : line}"`,
      template: flag.text,
    };
  }
  try {
    return {
      label: basename(flag.path),
      template: new TextDecoder("utf-8", { fatal: true }).decode(await readFile(flag.path)),
    };
  } catch (error) {
    throw invalid(`The prompt file ${flag.path} can't be read as UTF-8 text: ${messageOf(error)}`);
  }
}
