import { randomUUID } from "node:crypto";
import { invalid } from "../../core/errors.ts";
import { type AppAnswer, type AppRequest, parseAppAnswer } from "../../core/programs/answers.ts";
import type { AppPrompts } from "../../core/workspace/apps.ts";
import type { ItemInput } from "../../core/workspace/items.ts";
import { plainOutput } from "../../core/workspace/outputs.ts";
import type { Bill } from "../../models/index.ts";
import type { OpenApp } from "../../programs/apps.ts";
import { identityOf } from "../../workspace/apps/apps.ts";
import type { StoredApp } from "../../workspace/index.ts";
import type { Validator } from "../../workspace/safe-schema.ts";
import { BlockedError, type StepContext, type TimedOutput } from "../executor/steps.ts";
import { appTurnsOf } from "./app-turns.ts";
import { keyOf } from "./model.ts";
import type { ChatTarget, Session } from "./session.ts";
import { flawOfText } from "./tool-loop.ts";

interface AppTargetParts {
  open: OpenApp;
  prompts: AppPrompts;
  /** The version whose outputs are wanted, which the app may since have left. */
  version: string | null;
  /** Without a version, outputs are reused only under the same `runId`. Without either they never are. */
  runId?: string;
  validator: Validator | null;
}

/** The user's own application. It is sent an item's input, the prompts and any conversation, and nothing else. */
export function appTarget(app: StoredApp, parts: AppTargetParts): ChatTarget {
  const { open, prompts, version, runId = randomUUID(), validator } = parts;
  const code = version === null ? `run ${runId}` : `version ${version}`;
  const handle = open(app.program, app.secrets, code);
  const sharedKey = keyOf("app", app.id, identityOf(app.program), code, Object.entries(prompts).sort());
  const terms = { id: app.id, name: app.name, maxCostUsd: app.max_cost_usd };

  async function answer(request: AppRequest, { call, signal }: StepContext): Promise<TimedOutput> {
    if (version !== null && version !== app.version) throw versionIsGone(app, version);
    async function send() {
      const { value, latencyMs } = await handle.call(request, signal);
      return { ...parseAppAnswer(value), latencyMs };
    }
    const result = await call(app.name, send, { app: terms, billOf: (it) => billOf("answer" in it ? it.answer : {}) });
    if ("problem" in result) throw invalid(`The answer of ${app.name} can't be used. ${result.problem}`);
    const { text, ...details } = result.answer;
    const output = { ...plainOutput(text), ...details, flaw: await flawOfText(text, validator) };
    return { output, latencyMs: result.latencyMs };
  }

  function startSession(first: ItemInput): Session {
    const { opening, inputFor } = appTurnsOf(first);
    const session_id = randomUUID();
    let messages = opening;
    return async (context, message) => {
      if (message !== undefined) messages = [...messages, { role: "user", content: message }];
      const input = message === undefined ? first : inputFor(message, messages);
      const reply = await answer({ input, prompts, session_id, messages }, context);
      messages = [...messages, { role: "assistant", content: reply.output.text }];
      return reply;
    };
  }

  return {
    models: [],
    app: terms,
    close: handle.close,
    async plan({ input }) {
      const request = { input, prompts };
      handle.check(request);
      return {
        type: "external",
        key: keyOf(sharedKey, input),
        likelyCalls: () => [],
        worstCase: () => ({ tokens: 0, usd: app.max_cost_usd }),
        run: (context) => answer(request, context),
        startSession: () => startSession(input),
      };
    },
  };
}

const billOf = ({ cost_usd, usage }: Partial<AppAnswer>): Bill => ({
  costUsd: cost_usd ?? null,
  usage: usage ? { ...usage, cache_read_tokens: 0, cache_write_tokens: 0 } : null,
});

/** New code's outputs must never be stored as those of the old. */
const versionIsGone = ({ name, version: now }: StoredApp, wanted: string): BlockedError =>
  new BlockedError(
    `This run config is for version ${wanted} of ${name}, which now has ${now === null ? "no version" : `version ${now}`}. Derive a run config from it to run the present code.`,
  );
