import { createHash } from "node:crypto";
import { Semaphore } from "async-mutex";
import { messageOf } from "../core/errors.ts";
import { clip } from "../core/format.ts";
import { describeProgram, type LocalProgram } from "../core/programs/program.ts";
import { DEFAULT_TIMEOUT_SECONDS } from "../core/programs/timeout.ts";
import type { Platform } from "../platform/platform.ts";
import { ProgramFailure } from "./failure.ts";
import { launchOf } from "./launch.ts";
import type { ProgramRequest } from "./protocol.ts";
import { createRedactor } from "./redact.ts";
import { type CallResult, type Session, startSession } from "./session.ts";

/** More than any job sends at once. A call that must run alone takes them all. */
const PLACES = 10_000;
/** When this many items in a row have crashed the program or run out of time, the items are not to blame. */
const LOSSES_IN_A_ROW = 8;
/** The same, for a command that has never answered. Unlike a runner, it doesn't say whether it has loaded. */
const LOSSES_BEFORE_ANY_ANSWER = 3;
const MESSAGE_LENGTH = 2000;
const PRINTED_SHOWN = 1000;
const FAILURE_KINDS = {
  failed: "bad_request",
  transient: "transient",
  rate_limited: "rate_limited",
  down: "unavailable",
} as const;

export interface Supervisor {
  call(request: ProgramRequest, signal: AbortSignal, onSent?: () => void): Promise<unknown>;
  close(): Promise<void>;
}

const digest = (text: string): string => createHash("sha256").update(text).digest("base64");

/**
 * Keeps one child of a program running, and finds out which item is to blame when it is lost. It sends nothing twice
 * by itself, because every call has to pass the executor's budget.
 */
export function supervise(program: LocalProgram, env: Platform["env"], secrets: Record<string, string>): Supervisor {
  const name = describeProgram(program);
  const timeoutMs = (program.timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000;
  const redact = createRedactor(secrets);
  const places = new Semaphore(PLACES);
  /** The requests that have been in flight when a child was lost. */
  const suspects = new Set<string>();
  let session: Session | undefined;
  let isClosed = false;
  let answers = 0;
  let lossesInARow = 0;

  async function send(request: string, signal: AbortSignal, onSent?: () => void): Promise<CallResult> {
    // Two copies never run at once, since an app may hold a port or a lock on its index.
    while (session && !session.isUsable()) {
      const old = session;
      await old.ended;
      if (session === old) session = undefined;
    }
    signal.throwIfAborted();
    if (isClosed) throw new Error(`${name} was called after it was closed.`);
    try {
      session ??= startSession(launchOf(program, env, secrets), timeoutMs);
    } catch (error) {
      return { type: "not_started", reason: messageOf(error), printed: "" };
    }
    return session.call(request, signal, onSent);
  }

  const quote = (text: string): string => clip(redact.error(text), MESSAGE_LENGTH);
  const quotePrinted = (text: string): string => text && `\nIt printed: ${redact.error(text).slice(-PRINTED_SHOWN)}`;

  function failureOf(result: Exclude<CallResult, { type: "answered" }>): ProgramFailure {
    switch (result.type) {
      case "not_started": {
        const message = `${name} could not start. ${quote(result.reason)}${quotePrinted(result.printed)}`;
        return new ProgramFailure("unavailable", message, { billable: false });
      }
      case "refused": {
        const { kind, message, retry_after_seconds } = result.error;
        const details = { billable: true, retryAfterMs: retry_after_seconds && retry_after_seconds * 1000 };
        return new ProgramFailure(FAILURE_KINDS[kind], `${name} failed: ${quote(message)}`, details);
      }
      case "interrupted":
        return new ProgramFailure("transient", `${name} ${result.how}, with several calls in flight.`, {
          billable: true,
        });
      case "lost": {
        const most = program.type === "command" && answers === 0 ? LOSSES_BEFORE_ANY_ANSWER : LOSSES_IN_A_ROW;
        const isDown = lossesInARow >= most;
        const often = isDown ? `, and has failed on ${lossesInARow} items in a row` : "";
        const message = `${name} ${result.how}${often}.${quotePrinted(result.printed)}`;
        return new ProgramFailure(isDown ? "unavailable" : "bad_request", message, { billable: true });
      }
    }
  }

  return {
    async call(request, signal, onSent) {
      const json = JSON.stringify(request);
      const runsAlone = suspects.size > 0 && suspects.has(digest(json));
      const answersBefore = answers;
      const result = await places.runExclusive(() => send(json, signal, onSent), runsAlone ? PLACES : 1);
      if (result.type === "interrupted") suspects.add(digest(json));
      // Calls that hang pile up until they fill every place, and then all run out of time together.
      if (result.type === "lost" && answers === answersBefore) lossesInARow++;
      if (result.type === "answered" || result.type === "refused") {
        answers++;
        lossesInARow = 0;
        if (runsAlone) suspects.delete(digest(json));
      }
      if (result.type === "answered") return redact.answer(result.value);
      throw failureOf(result);
    },

    async close() {
      isClosed = true;
      session?.stop();
      await session?.ended;
    },
  };
}
