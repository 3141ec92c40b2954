import { formatCount } from "../../core/format.ts";
import { newId } from "../../core/ids.ts";
import { describeAdaptation } from "../../core/models/adaptations.ts";
import {
  ASSISTANT_MIN_WINDOW,
  type DoctorEstimate,
  type DoctorReport,
  PROBE_TITLES,
  type ProbeName,
} from "../../core/models/doctor.ts";
import type { ModelRef } from "../../core/models/model.ts";
import type { Platform } from "../../platform/platform.ts";
import { abilitiesOf } from "../abilities.ts";
import type { Call } from "../call.ts";
import { ModelFailure } from "../failure.ts";
import { worstCostOf } from "../prices.ts";
import type { Model, Registry } from "../registry.ts";
import type { Reply } from "../request.ts";
import { type RetryPolicy, withRetries } from "../retry.ts";
import type { Account, AccountOptions } from "../spending/account.ts";
import type { Grants } from "../spending/grants.ts";
import * as probes from "./probes.ts";

/** For one call, in tokens. */
const LIKELY = { input: 150, output: 30, reasoning: 300 };
const MOST = { input: 2000, output: 512, reasoning: 3584 };
/** One call replays a reply, whose input is reserved at a token for each byte. */
const BYTES_PER_TOKEN = 5;

/** Somebody is waiting. */
const RETRIES: RetryPolicy = {
  maxTries: 2,
  giveUp: ({ failure, waitMs }) => failure.kind !== "rate_limited" || waitMs > 5000,
};

type Findings = Record<ProbeName, probes.Finding>;

function planFor({ id, endpoint, family, knownWindow, tariff }: Model) {
  const { reasons, logprobs } = abilitiesOf(endpoint.type, family, knownWindow, undefined);
  const calls = logprobs ? 6 : 5;
  const outputLimit = MOST.output + (reasons ? MOST.reasoning : 0);
  const likely = [calls * LIKELY.input, calls * (LIKELY.output + (reasons ? LIKELY.reasoning : 0))] as const;
  const most = [calls * MOST.input + outputLimit * BYTES_PER_TOKEN, calls * outputLimit] as const;
  const estimate: DoctorEstimate = {
    model: id,
    calls,
    estimated_usd: tariff && worstCostOf(tariff, ...likely),
    estimated_tokens: likely[0] + likely[1],
    max_usd: tariff && worstCostOf(tariff, ...most),
    max_tokens: most[0] + most[1],
  };
  return { estimate, outputLimit, reasons, logprobs };
}

/** A provider's refusal is a finding. Anything else is our own fault. */
function asFinding(error: unknown): probes.Finding {
  if (error instanceof ModelFailure) return probes.fails(error.message);
  throw error;
}

async function runProbes(ask: probes.Ask, replies: Reply[], hasLogprobs: boolean): Promise<Findings> {
  const { SKIPPED } = probes;
  // Alone first, so that a wrong key is met once, and the others are sent in the form that the server takes.
  const answer = await ask(probes.GREETING).then(probes.checkAnswer, asFinding);
  const skipped = {
    usage: SKIPPED,
    stream: SKIPPED,
    tool_calls: SKIPPED,
    tool_results: SKIPPED,
    schema: SKIPPED,
    logprobs: SKIPPED,
  };
  if (replies.length === 0) return { answer, ...skipped };

  async function probeTools() {
    const reply = await probes.askForToolCalls(ask);
    const tool_calls = probes.checkToolCalls(reply);
    if (tool_calls.status === "fails") return { tool_calls };
    return { tool_calls, tool_results: await probes.probeToolResults(ask, reply).catch(asFinding) };
  }
  const running = [
    probes.probeStream(ask).catch(asFinding),
    probeTools().catch((error: unknown) => ({ tool_calls: asFinding(error) })),
    probes.probeSchema(ask).catch(asFinding),
    hasLogprobs ? probes.probeLogprobs(ask).catch(asFinding) : probes.NO_LOGPROBS,
  ] as const;
  // Every call must have ended before its account is closed.
  await Promise.allSettled(running);
  const [stream, tools, schema, logprobs] = await Promise.all(running);
  return { answer, ...skipped, usage: probes.checkUsage(replies), stream, ...tools, schema, logprobs };
}

function assistantProblems(found: Findings, window: number | null): string[] {
  if (found.stream.status === "skipped") return ["it gave no answer"];
  const problems = [
    found.stream.status === "fails" && "its stream fails",
    found.tool_calls.status === "fails" && "it doesn't call tools",
    found.tool_results.status === "fails" && "it doesn't use the results of tools",
    window !== null &&
      window < ASSISTANT_MIN_WINDOW &&
      `its window holds ${formatCount(window)} tokens, and ${formatCount(ASSISTANT_MIN_WINDOW)} are needed`,
  ];
  return problems.filter((problem) => problem !== false);
}

export type Doctor = ReturnType<typeof createDoctor>;

/** Tries a model with a few small calls, under a ceiling of their own. Both throw a `UserError` for a wrong name. */
export function createDoctor(
  platform: Platform,
  registry: Registry,
  call: Call,
  grants: Grants,
  openAccount: (options: AccountOptions) => Account,
) {
  const { store, clock } = platform;
  return {
    /** Contacts nobody. */
    estimate: async (ref: ModelRef): Promise<DoctorEstimate> => planFor(await registry.resolve(ref)).estimate,

    async check(ref: ModelRef, signal: AbortSignal): Promise<DoctorReport> {
      const model = await registry.resolve(ref);
      const { estimate, outputLimit, reasons, logprobs } = planFor(model);
      const ceiling = { usd: estimate.max_usd || undefined, tokens: estimate.max_tokens };
      const grantId = await store.write((tx) => grants.create(tx, ceiling));
      const account = openAccount({ holderId: newId("doctor"), grantId, personId: null });
      const limits = { maxOutputTokens: outputLimit, minOutputTokens: outputLimit };
      const parameters = reasons ? ({ reasoning_effort: "low" } as const) : undefined;
      const replies: Reply[] = [];
      const ask: probes.Ask = async (request, onDelta) => {
        const attempt = () =>
          call(ref, { ...request, ...limits, parameters }, { account, signal, priority: "chat", onDelta });
        const reply = await withRetries(attempt, RETRIES, clock, signal);
        replies.push(reply);
        return reply;
      };
      const found = await runProbes(ask, replies, logprobs).finally(() => account.close());

      const window = await model.window().catch(() => null);
      const problems = assistantProblems(found, window);
      const adaptations = (await model.adaptations()).map((name) => `${describeAdaptation({ name, model: null })}.`);
      return {
        model: model.id,
        checks: (Object.keys(PROBE_TITLES) as ProbeName[]).map((name) => ({ name, ...found[name] })),
        adapted: [
          ...new Set([...adaptations, ...model.learned.repairs, ...replies.flatMap(({ warnings }) => warnings)]),
        ],
        context_window: window,
        can_be_assistant: problems.length === 0,
        assistant_problems: problems,
        spent: (await grants.get(store.db, grantId)).spent,
      };
    },
  };
}
