import type { Control } from "../../core/conversation/control.ts";
import type { Entry } from "../../core/conversation/state.ts";
import { UserError } from "../../core/errors.ts";
import { formatCount } from "../../core/format.ts";
import { ASSISTANT_MIN_WINDOW } from "../../core/models/doctor.ts";
import type { Settings } from "../../core/models/settings.ts";
import { estimateInputTokens, type ModelRequest } from "../../models/index.ts";
import type { Services } from "../services.ts";
import { withoutFreeFormObjects } from "../tools/catalog.ts";
import { toolsetFor } from "../tools/toolset.ts";
import { historyOf } from "./history.ts";
import { modelChoiceOf } from "./model-choice.ts";

/** Assumed where nobody knows. A provider's refusal corrects it. */
const LIKELY_WINDOW = 128_000;
/** The most that nearly every model accepts. A model that reasons gets room for that on top. */
const MOST_ANSWER_TOKENS = 8192;
const USABLE_SHARE = 0.85;

type RequestInput = Pick<ModelRequest, "messages" | "counted" | "tools">;
type OutputLimit = Pick<ModelRequest, "maxOutputTokens" | "minOutputTokens">;

export interface Plan {
  model: string;
  /** Past `usable`, older rounds are summarised. */
  window: { size: number; usable: number; isListed: boolean };
  request: ModelRequest;
  entries: Entry[];
  /** The output limit of a request that asks for an answer of up to so many tokens. */
  outputLimit(request: RequestInput, answerTokens: number): OutputLimit;
}

/** The conversation's next request, or why there can be none. */
export async function planRequest(
  services: Services,
  id: string,
  control: Control,
  settings: Settings,
): Promise<Plan | { refusal: string }> {
  const {
    model,
    parameters: { max_tokens: chosenLimit, ...parameters },
  } = modelChoiceOf(control, settings);
  if (model === null) return { refusal: "The assistant has no model yet. Pick one in Settings, then retry." };
  const info = await services.models.describe({ model }, { keyless: true }).catch(refusalOf);
  if ("refusal" in info) return info;
  const abilities = info.abilities(parameters.reasoning_effort);
  const listed = await services.models.window({ model });
  const learned = control.context.model === model ? control.context.learned_limit : null;
  const size = Math.min(listed ?? learned ?? LIKELY_WINDOW, learned ?? Number.POSITIVE_INFINITY);
  if (size < ASSISTANT_MIN_WINDOW) return { refusal: tooSmall(model, size) };

  const { system, tools } = await toolsetFor(services, control, settings);
  const { entries } = await services.transcripts(id);
  const { messages, counted } = historyOf(entries, model);
  const input: RequestInput = {
    messages: [{ role: "system", text: system }, ...messages],
    counted: counted && { ...counted, messages: counted.messages + 1 },
    tools: abilities.freeFormObjects ? tools : withoutFreeFormObjects(tools),
  };

  const answerRoom = Math.min(MOST_ANSWER_TOKENS, Math.floor(size / 6));
  const wantedFor = (answerTokens: number): number => chosenLimit ?? abilities.defaultOutputLimit(answerTokens);
  // Room to reason is kept free only as far as the window can spare it. The smallest has none to spare.
  const spare = Math.min(size / 4, (size - ASSISTANT_MIN_WINDOW) / 2);
  const keptFree = Math.floor(Math.min(wantedFor(answerRoom), Math.max(answerRoom, spare)));

  function outputLimit(request: RequestInput, answerTokens: number): OutputLimit {
    const answer = Math.min(answerTokens, answerRoom);
    const maxOutputTokens = Math.min(wantedFor(answer), Math.max(keptFree, size - estimateInputTokens(request)));
    return { maxOutputTokens, minOutputTokens: chosenLimit ? undefined : Math.min(answer, maxOutputTokens) };
  }

  return {
    model,
    entries,
    window: { size, usable: Math.min(size * USABLE_SHARE, size - keptFree), isListed: listed !== null },
    request: { ...input, ...outputLimit(input, answerRoom), parameters, cache: true },
    outputLimit,
  };
}

function refusalOf(error: unknown): { refusal: string } {
  if (error instanceof UserError) return { refusal: error.message };
  throw error;
}

/** What a refusal that names no window says about it: one that nobody lists is no larger than the refused request. */
export const windowAfterRefusal = ({ window }: Plan, tokens: number): number | null =>
  window.isListed ? null : Math.max(ASSISTANT_MIN_WINDOW, tokens);

const tooSmall = (model: string, size: number): string =>
  `${model} has a context window of ${formatCount(size)} tokens, and the assistant needs ${formatCount(ASSISTANT_MIN_WINDOW)}. ` +
  "Raise it (OLLAMA_CONTEXT_LENGTH for Ollama, -c for llama.cpp) or pick another model, then retry.";
