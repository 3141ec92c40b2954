import { goalOf } from "../../core/agents/item-script.ts";
import { DEFAULT_MAX_TURNS, type SimulatedUser } from "../../core/agents/simulated-user.ts";
import { invalid } from "../../core/errors.ts";
import { isJsonObject } from "../../core/json.ts";
import { inFrames, showInput } from "../../core/judges/frames.ts";
import { type ChatTurn, transcriptOf } from "../../core/workspace/chat-turns.ts";
import {
  fillTemplate,
  inputText,
  missingVariables,
  parseTemplate,
  variablesIn,
} from "../../core/workspace/template.ts";
import type { ModelInfo, ModelRequest } from "../../models/index.ts";
import type { StepContext, TargetItem } from "../executor/steps.ts";
import { keyOf } from "./model.ts";
import instructions from "./simulated-user.md?raw";

const INSTRUCTIONS = parseTemplate(instructions);
const END = "[END]";
/** The room for a message itself. A model that reasons gets more. */
const MESSAGE_TOKENS = 1024;

/** A model that plays the user of one item. */
export interface UserPlayer {
  model: ModelInfo;
  maxTurns: number;
  /** Stands for all that decides what it says. */
  key: string;
  /** `turns` are those after the item's input. */
  requestAfter(turns: ChatTurn[]): ModelRequest;
  /** Its next message, or null if it ends the conversation. A fault of its own is thrown, and so is never scored. */
  speak(turns: ChatTurn[], context: StepContext): Promise<string | null>;
}

/** Throws a `UserError` if the item gives it no goal. */
export function playUser(user: SimulatedUser, model: ModelInfo, item: TargetItem): UserPlayer {
  const system = fillTemplate(INSTRUCTIONS, { goal: goalFor(user, item), end: END });
  const maxTurns = user.max_turns ?? DEFAULT_MAX_TURNS;
  const abilities = model.abilities();
  const opening: ChatTurn[] = Array.isArray(item.input)
    ? item.input
    : [{ role: "user", content: showInput(item.input) }];

  const requestAfter = (turns: ChatTurn[]): ModelRequest => ({
    messages: [
      { role: "system", text: system },
      { role: "user", text: inFrames([["conversation", transcriptOf(seenByUser([...opening, ...turns]))]]) },
    ],
    maxOutputTokens: abilities.defaultOutputLimit(MESSAGE_TOKENS),
    minOutputTokens: MESSAGE_TOKENS,
    // The less the user varies, the more a difference between two run configs is their own.
    temperature: abilities.temperature ? 0 : undefined,
  });

  return {
    model,
    maxTurns,
    key: keyOf(model.endpoint, model.model, system, opening, maxTurns),
    requestAfter,
    async speak(turns, { callModel }) {
      const { text, finish } = await callModel(user, requestAfter(turns));
      const message = text.trim().replace(/^user:\s*/i, "");
      if (finish === "length" || finish === "refusal" || message === "") {
        const fault = finish === "length" ? "was cut off" : finish === "refusal" ? "refused" : "said nothing";
        throw invalid(`The simulated user, ${user.model}, ${fault}. Retry the item, or choose another model for it.`);
      }
      return message.toUpperCase().includes(END) ? null : message;
    },
  };
}

/** A user reads neither the system text nor what passes between the assistant and its tools. */
const seenByUser = (turns: ChatTurn[]): ChatTurn[] =>
  turns.flatMap(({ role, content }) => ((role === "user" || role === "assistant") && content ? { role, content } : []));

function goalFor({ goal }: SimulatedUser, { input, metadata = {} }: TargetItem): string {
  if (goal === undefined) {
    const own = goalOf(metadata);
    if (own !== "") return own;
    throw invalid(
      "The simulated user has no goal. Give the item a `user_goal` in its metadata, or give the simulated user a goal of its own.",
    );
  }
  const columns = { input: inputText(input), ...metadata, ...(isJsonObject(input) && input) };
  const [missing] = missingVariables(variablesIn(goal), columns);
  if (missing === undefined) return fillTemplate(parseTemplate(goal), columns);
  throw invalid(
    `The simulated user's goal uses {{${missing}}}, and the item has no such value. It has: ${Object.keys(columns).join(", ")}.`,
  );
}
