import { scriptedTurnsOf } from "../../core/agents/item-script.ts";
import type { SimulatedUser } from "../../core/agents/simulated-user.ts";
import { sum } from "../../core/statistics/evidence.ts";
import type { ChatTurn } from "../../core/workspace/items.ts";
import { type Conversation, endsInCalls, type Output, turnsOfReply } from "../../core/workspace/outputs.ts";
import { estimateInputTokens, type ModelInfo } from "../../models/index.ts";
import { mostInputTokens } from "../../models/tokens.ts";
import { LIKELY_OUTPUT_TOKENS } from "../executor/estimate.ts";
import type { LikelyCall, OutputStep, StepContext, Target, TimedOutput } from "../executor/steps.ts";
import { keyOf } from "./model.ts";
import type { ChatTarget, Session } from "./session.ts";
import { playUser, type UserPlayer } from "./simulated-user.ts";

const LIKELY_MESSAGE_TOKENS = 50;
const LIKELY_TURN_TOKENS = LIKELY_MESSAGE_TOKENS + LIKELY_OUTPUT_TOKENS;

/** Plays an item's scripted turns against the target, and then lets the simulated user go on. Other items pass through. */
export function withConversations(target: ChatTarget, user?: { settings: SimulatedUser; model: ModelInfo }): Target {
  return {
    ...target,
    models: user ? [...target.models, user.model] : target.models,
    async plan(item) {
      const first = await target.plan(item);
      const script = scriptedTurnsOf(item.metadata);
      if (script.length === 0 && !user) return first;
      first.startSession();
      const player = user && playUser(user.settings, user.model, item);
      const turns = Math.max(1 + script.length, player?.maxTurns ?? 0);
      const simulated = turns - 1 - script.length;
      return {
        type: "external",
        key: keyOf("conversation", first.key, script, player?.key),
        appCalls: turns,
        run: (context) => converse(first.startSession(), script, player, context),
        likelyCalls: () => [
          ...first.likelyCalls().flatMap((call) => growing(call, turns)),
          ...(player ? growing(likelyCallOf(player), simulated) : []),
        ],
        worstCase: () => worstCaseOf(first, turns, player, simulated),
      };
    },
  };
}

async function converse(
  session: Session,
  script: string[],
  player: UserPlayer | undefined,
  context: StepContext,
): Promise<TimedOutput> {
  const replies: TimedOutput[] = [];
  const turns: ChatTurn[] = [];
  for (let message: string | undefined; ; ) {
    const reply = await session(context, message);
    replies.push(reply);
    turns.push(...turnsOfReply(reply.output, turns.length));
    const end = (ended: Conversation["ended"]) => joinReplies(replies, reply.output, { turns, ended });
    if (reply.output.flaw) return end("flaw");
    if (endsInCalls(reply.output)) return end("tool_call");
    message = script[replies.length - 1];
    if (message === undefined) {
      if (!player) return end("script");
      if (replies.length >= player.maxTurns) return end("turn_limit");
      message = (await player.speak(turns, context)) ?? undefined;
      if (message === undefined) return end("user");
    }
    turns.push({ role: "user", content: message });
  }
}

/** The last reply, with the calls, passages and figures of them all. The simulated user's time is not the target's. */
function joinReplies(replies: TimedOutput[], last: Output, conversation: Conversation): TimedOutput {
  const outputs = replies.map(({ output }) => output);
  const ofAll = <Value>(read: (output: Output) => Value | undefined): Value[] | undefined => {
    const values = outputs.map(read).filter((value) => value !== undefined);
    return values.length > 0 ? values : undefined;
  };
  const [usages, costs] = [ofAll(({ usage }) => usage), ofAll(({ cost_usd }) => cost_usd)];
  const output: Output = {
    ...last,
    trace: outputs.flatMap(({ trace }) => trace),
    warnings: [...new Set(outputs.flatMap(({ warnings }) => warnings))],
    context: ofAll(({ context }) => context)?.flat(),
    tool_calls: ofAll(({ tool_calls }) => tool_calls)?.flat(),
    usage: usages && {
      input_tokens: sum(usages.map((usage) => usage.input_tokens)),
      output_tokens: sum(usages.map((usage) => usage.output_tokens)),
    },
    cost_usd: costs && sum(costs),
    conversation,
  };
  return { output, latencyMs: sum(replies.map(({ latencyMs }) => latencyMs)) };
}

/** Each turn sends all the earlier ones again. */
const growing = (call: LikelyCall, turns: number): LikelyCall[] =>
  Array.from({ length: turns }, (_, turn) => ({ ...call, inputTokens: call.inputTokens + turn * LIKELY_TURN_TOKENS }));

function likelyCallOf({ model, requestAfter }: UserPlayer): LikelyCall {
  const request = requestAfter([]);
  const { maxOutputTokens, minOutputTokens } = request;
  const inputTokens = estimateInputTokens(request) + LIKELY_OUTPUT_TOKENS;
  return { model, inputTokens, sharedTokens: 0, outputTokens: LIKELY_MESSAGE_TOKENS, maxOutputTokens, minOutputTokens };
}

/** No turn adds more to the history than its own worst case, so the nth costs at most n times the first. */
function worstCaseOf(first: OutputStep, turns: number, player: UserPlayer | undefined, simulated: number) {
  const once = first.worstCase();
  const times = once.tokens > 0 ? (turns * (turns + 1)) / 2 : turns;
  const own = { tokens: times * once.tokens, usd: once.usd === null ? null : times * once.usd };
  if (!player) return own;
  const request = player.requestAfter([]);
  const input = simulated * (mostInputTokens(request) + turns * request.maxOutputTokens);
  const output = simulated * request.maxOutputTokens;
  const usd = player.model.estimateUsd(input, output);
  return { tokens: own.tokens + input + output, usd: own.usd === null || usd === null ? null : own.usd + usd };
}
