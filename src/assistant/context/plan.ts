import type { Control } from "../../core/conversation/control.ts";
import type { Entry } from "../../core/conversation/state.ts";
import { UserError } from "../../core/errors.ts";
import { formatCount } from "../../core/format.ts";
import type { Settings } from "../../core/models/settings.ts";
import type { ModelRequest } from "../../models/index.ts";
import type { Services } from "../services.ts";
import { withoutFreeFormObjects } from "../tools/catalog.ts";
import { toolsetFor } from "../tools/toolset.ts";
import { historyOf } from "./history.ts";

const SMALLEST_WINDOW = 16_000;
/** Assumed where nobody knows. A provider's refusal corrects it. */
const LIKELY_WINDOW = 128_000;
/** The most that nearly every model accepts. It includes reasoning. */
const MOST_OUTPUT_TOKENS = 8192;
const USABLE_SHARE = 0.85;

export interface Plan {
  model: string;
  /** Past `usable`, older rounds are summarised. */
  window: { size: number; usable: number; isListed: boolean };
  request: ModelRequest;
  entries: Entry[];
}

const modelOf = ({ model, lineage }: Pick<Control, "model" | "lineage">, settings: Settings): string | null =>
  model ?? (lineage && settings.subagent_model) ?? settings.assistant_model;

/** The conversation's next request, or why there can be none. */
export async function planRequest(
  services: Services,
  id: string,
  control: Control,
  settings: Settings,
): Promise<Plan | { refusal: string }> {
  const model = modelOf(control, settings);
  if (model === null) return { refusal: "The assistant has no model yet. Pick one in Settings, then retry." };
  const info = await services.models.describe({ model }, { keyless: true }).catch(refusalOf);
  if ("refusal" in info) return info;
  const abilities = info.abilities();
  const listed = await services.models.window({ model });
  const learned = control.context.model === model ? control.context.learned_limit : null;
  const size = Math.min(listed ?? learned ?? LIKELY_WINDOW, learned ?? Number.POSITIVE_INFINITY);
  if (size < SMALLEST_WINDOW) return { refusal: tooSmall(model, size) };

  const { system, tools } = await toolsetFor(services, control, settings);
  const { entries } = await services.transcripts(id);
  const { messages, counted } = historyOf(entries, model);
  const maxOutputTokens = Math.min(MOST_OUTPUT_TOKENS, Math.floor(size / 6));
  return {
    model,
    entries,
    window: { size, usable: Math.min(size * USABLE_SHARE, size - maxOutputTokens), isListed: listed !== null },
    request: {
      messages: [{ role: "system", text: system }, ...messages],
      counted: counted && { ...counted, messages: counted.messages + 1 },
      tools: abilities.freeFormObjects ? tools : withoutFreeFormObjects(tools),
      maxOutputTokens,
      cache: true,
    },
  };
}

function refusalOf(error: unknown): { refusal: string } {
  if (error instanceof UserError) return { refusal: error.message };
  throw error;
}

/** What a refusal that names no window says about it: one that nobody lists is no larger than the refused request. */
export const windowAfterRefusal = ({ window }: Plan, tokens: number): number | null =>
  window.isListed ? null : Math.max(SMALLEST_WINDOW, tokens);

const tooSmall = (model: string, size: number): string =>
  `${model} has a context window of ${formatCount(size)} tokens, and the assistant needs ${formatCount(SMALLEST_WINDOW)}. ` +
  "Raise it (OLLAMA_CONTEXT_LENGTH for Ollama, -c for llama.cpp) or pick another model, then retry.";
