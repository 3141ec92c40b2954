import { randomBytes } from "node:crypto";
import { hasTooManyValues, isTooDeep } from "../core/limits.ts";
import { type Exit, startChild } from "./child.ts";
import type { Launch } from "./launch.ts";
import { LOADED, MAX_ANSWER_MIB, type Reply, type ReportedError } from "./protocol.ts";

/** Loading may take longer than a call: an app may read an index or a model first. */
const MIN_LOAD_MS = 120_000;
/** A runner that takes longer to answer a `cancel` is stuck. */
const CANCEL_MS = 2000;

export type CallResult =
  | { type: "answered"; value: unknown }
  | { type: "refused"; error: ReportedError }
  /** The program could not start, and the call was not sent. */
  | { type: "not_started"; reason: string; printed: string }
  /** This call crashed the process or ran out of time. */
  | { type: "lost"; how: string; printed: string }
  /** The process was lost with several calls in flight, and any of them may be the cause. */
  | { type: "interrupted"; how: string };

interface PendingCall {
  settle(result: CallResult): void;
  timer?: NodeJS.Timeout;
  /** Whether another call was in flight beside it at any time. */
  overlapped: boolean;
  isOverdue: boolean;
}

/** The calls of one child, from its start to its end. */
export interface Session {
  /** `request` is a JSON object. Rejects only when the signal aborts. */
  call(request: string, signal: AbortSignal, onSent?: () => void): Promise<CallResult>;
  /** False once it has ended, or a call has run out of time. It then ends as soon as its other calls have. */
  isUsable(): boolean;
  stop(): void;
  ended: Promise<void>;
}

export function startSession(launch: Launch, timeoutMs: number): Session {
  const pending = new Map<string, PendingCall>();
  // With this prefix, a line of a JSON log can't be taken for a reply.
  const prefix = randomBytes(4).toString("hex");
  const timedOut = `did not answer within ${timeoutMs / 1000} s`;
  let sent = 0;
  let state: "open" | "draining" | "ending" = "open";
  /** Why Whetstone killed it, which says more than its exit does. */
  let killedBecause: string | undefined;
  let isLoaded = !launch.isRunner;
  let loadError: string | undefined;
  /** Calls that wait for the function to load. Their time doesn't run yet. */
  const unsent = new Map<string, () => void>();

  const child = startChild(launch, { reply: onReply, longLine: onLongLine, exit: onExit });
  const loadMs = Math.max(timeoutMs, MIN_LOAD_MS);
  const loadTimer = isLoaded ? undefined : setTimeout(() => kill(`did not load within ${loadMs / 1000} s`), loadMs);

  function kill(reason: string): void {
    state = "ending";
    killedBecause ??= reason;
    child.kill();
  }

  function stop(): void {
    state = "ending";
    child.stop();
  }

  function finish(id: string, result: CallResult): void {
    const call = pending.get(id);
    if (!call) return;
    pending.delete(id);
    unsent.delete(id);
    clearTimeout(call.timer);
    call.settle(result);
    if (state === "draining" && pending.size === 0) stop();
  }

  function onLoaded(reply: Reply): void {
    clearTimeout(loadTimer);
    if ("error" in reply) {
      loadError = reply.error.message;
      stop();
      return;
    }
    isLoaded = true;
    for (const send of unsent.values()) send();
    unsent.clear();
  }

  function onReply(reply: Reply): void {
    if (!isLoaded && reply.id === LOADED) onLoaded(reply);
    // The process still answers, so nothing else held this call up.
    else if (pending.get(reply.id)?.isOverdue) finish(reply.id, { type: "lost", how: timedOut, printed: "" });
    else if ("error" in reply) finish(reply.id, { type: "refused", error: reply.error });
    else if (isTooDeep(reply.result) || hasTooManyValues(reply.result))
      refuse(reply.id, "has too many parts or levels");
    else finish(reply.id, { type: "answered", value: reply.result });
  }

  function refuse(id: string, problem: string): void {
    finish(id, { type: "refused", error: { kind: "failed", message: `Its answer ${problem}. Return less.` } });
  }

  function onLongLine(start: string): void {
    const id = new RegExp(`"(${prefix}-\\d+)"`).exec(start)?.[1];
    if (id) refuse(id, `is over ${MAX_ANSWER_MIB} MiB`);
  }

  function onTimeout(id: string, call: PendingCall): void {
    if (!launch.isRunner) {
      kill(timedOut);
      return;
    }
    if (state === "open") state = "draining";
    call.isOverdue = true;
    call.timer = setTimeout(() => kill(timedOut), CANCEL_MS);
    child.send(JSON.stringify({ id, type: "cancel" }));
  }

  function onExit(exit: Exit): void {
    state = "ending";
    clearTimeout(loadTimer);
    const printed = child.takePrinted();
    for (const [id, { overlapped }] of pending) finish(id, resultOfExit(exit, overlapped, printed));
  }

  function resultOfExit(exit: Exit, overlapped: boolean, printed: string): CallResult {
    if (exit.type === "not_started") return { type: "not_started", reason: exit.reason, printed };
    const how = killedBecause ?? exit.how;
    if (!isLoaded) return { type: "not_started", reason: loadError ?? `It ${how}.`, printed: loadError ? "" : printed };
    // What was printed beside another call may quote that call's item, which this caller may not be allowed to see.
    return overlapped ? { type: "interrupted", how } : { type: "lost", how, printed };
  }

  const call: Session["call"] = (request, signal, onSent) =>
    new Promise((resolve, reject) => {
      const id = `${prefix}-${++sent}`;
      // An abandoned call stays pending, since the process is still at work on it and may yet hang or crash.
      function abandon(): void {
        reject(signal.reason);
        if (unsent.delete(id)) pending.delete(id);
        else if (launch.isRunner) child.send(JSON.stringify({ id, type: "cancel" }));
      }
      const call: PendingCall = {
        overlapped: pending.size > 0,
        isOverdue: false,
        settle(result) {
          signal.removeEventListener("abort", abandon);
          resolve(result);
        },
      };
      function send(): void {
        onSent?.();
        call.timer = setTimeout(onTimeout, timeoutMs, id, call);
        child.send(`{"id":"${id}",${request.slice(1)}`);
      }

      if (pending.size === 1) for (const other of pending.values()) other.overlapped = true;
      if (pending.size === 0 && sent > 1) child.takePrinted();
      pending.set(id, call);
      signal.addEventListener("abort", abandon, { once: true });
      if (isLoaded) send();
      else unsent.set(id, send);
    });

  return { call, isUsable: () => state === "open", stop, ended: child.exited };
}
