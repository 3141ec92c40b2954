import { canonicalJson } from "../core/json.ts";
import type { LocalProgram } from "../core/programs/program.ts";
import type { Platform } from "../platform/platform.ts";
import type { ProgramRequest } from "./protocol.ts";
import { type Supervisor, supervise } from "./supervisor.ts";

export { ProgramFailure } from "./failure.ts";
export type { ProgramRequest } from "./protocol.ts";

export interface ProgramOptions {
  /** The server's environment. */
  env: Platform["env"];
  /** More environment variables. Their values are kept out of errors. */
  secrets?: Record<string, string>;
  /** Names the code as it now is. A child that loaded another version is not shared. */
  version?: string | null;
}

export interface ProgramHandle {
  /** The JSON value that the program returned. Throws a `ProgramFailure`, or the signal's reason. */
  call(request: ProgramRequest, signal: AbortSignal, onSent?: () => void): Promise<unknown>;
  close(): Promise<void>;
}

interface SharedProgram {
  supervisor: Supervisor;
  handles: number;
}

const running = new Map<string, SharedProgram>();

/**
 * Starts nothing until the first call. Handles of the same program share one child, which ends when the last of them
 * is closed, so the next run loads the code anew.
 */
export function openProgram(program: LocalProgram, { env, secrets = {}, version }: ProgramOptions): ProgramHandle {
  const key = canonicalJson([program, env, secrets, version]);
  let shared: SharedProgram | undefined;
  let isClosed = false;

  return {
    async call(request, signal, onSent) {
      if (isClosed) throw new Error("A program was called after it was closed.");
      if (!shared) {
        shared = running.get(key) ?? { supervisor: supervise(program, env, secrets), handles: 0 };
        shared.handles++;
        running.set(key, shared);
      }
      return shared.supervisor.call(request, signal, onSent);
    },

    async close() {
      if (isClosed) return;
      isClosed = true;
      if (!shared || --shared.handles > 0) return;
      running.delete(key);
      await shared.supervisor.close();
    },
  };
}
