import type { Logger } from "pino";
import { messageOf } from "../core/errors.ts";

const QUIET_MS = 60_000;

export type Warn = (what: string, cause: unknown) => void;

/** For trouble that lasts, such as a database that is down: every retry meets it, and the log says it once a minute. */
export function createWarn(log: Logger): Warn {
  const recent = new Set<string>();
  return (what, cause) => {
    const message = `${what}: ${messageOf(cause)}`;
    if (recent.has(message)) return;
    recent.add(message);
    setTimeout(() => recent.delete(message), QUIET_MS).unref();
    log.warn(message);
  };
}
