import { z } from "zod";
import { parseJson } from "../core/json.ts";
import type { AppRequest, ScorerRequest } from "../core/programs/answers.ts";

// docs/apps.md describes these messages for those who write a command.

export type ProgramRequest = ({ type: "app" } & AppRequest) | ({ type: "scorer" } & ScorerRequest);

export const MAX_ANSWER_MIB = 8;

const ReportedError = z.object({
  message: z.string(),
  kind: z.enum(["failed", "transient", "rate_limited", "down"]).catch("failed"),
  retry_after_seconds: z.number().min(0).optional().catch(undefined),
});
export type ReportedError = z.infer<typeof ReportedError>;

const Message = z.object({ id: z.string(), result: z.unknown().optional(), error: z.unknown().optional() });

export type Reply = { id: string; result: unknown } | { id: string; error: ReportedError };

/** Whetstone's own runners send a reply with this id once they have loaded the function, or have failed to. */
export const LOADED = "loaded";

/** Null for a line that is only the program's printing. */
export function parseReply(line: string): Reply | null {
  // Printing that didn't end its line stands before the reply.
  const start = Math.max(line.indexOf('{"id"'), 0);
  if (!line.includes('"id"')) return null;
  const message = Message.safeParse(parseJson(line) ?? parseJson(line.slice(start))).data;
  if (!message) return null;
  const { id, result, error } = message;
  if (error == null) return result === undefined ? null : { id, result };
  const text = typeof error === "string" ? error : JSON.stringify(error);
  return { id, error: ReportedError.safeParse(error).data ?? { message: text, kind: "failed" } };
}
