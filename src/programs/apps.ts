import type { AppRequest } from "../core/programs/answers.ts";
import type { Program } from "../core/programs/program.ts";
import type { Platform } from "../platform/platform.ts";
import { createEndpoints } from "./http/endpoints.ts";
import { openProgram } from "./index.ts";

export interface AppHandle {
  /** Throws a `UserError` if this request can't be made. It calls nothing. */
  check(request: AppRequest): void;
  /** The JSON value that the app returned. Its latency leaves out waiting in line and loading a function's code. */
  call(request: AppRequest, signal: AbortSignal): Promise<{ value: unknown; latencyMs: number }>;
  close(): Promise<void>;
}

/** `version` names the code as it now is. Nothing is started or contacted until the first call. */
export type OpenApp = (program: Program, secrets: Record<string, string>, version: string) => AppHandle;

export function createAppOpener(platform: Platform): OpenApp {
  const openEndpoint = createEndpoints(platform);

  return (program, secrets, version) => {
    const handle =
      program.type === "http"
        ? { ...openEndpoint(program, secrets), close: async () => {} }
        : { ...openProgram(program, { env: platform.env, secrets, version }), check() {} };
    return {
      ...handle,
      async call(request, signal) {
        let sentAt = 0;
        const value = await handle.call({ type: "app", ...request }, signal, () => {
          sentAt = performance.now();
        });
        return { value, latencyMs: Math.round(performance.now() - sentAt) };
      },
    };
  };
}
