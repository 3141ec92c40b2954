import { AnswerPaths, type HttpProgram } from "../../core/programs/http.ts";
import type { Program } from "../../core/programs/program.ts";
import { numberOrUnset } from "../ui/fields.tsx";
import { linesOf, pairsIn } from "../ui/lines.ts";

export type TextName =
  "url" | "headers" | "body" | "file" | "name" | "cwd" | "python" | "command" | "args" | "timeout" | "limit";

/** A program as it is typed. It holds the fields of every type, so that switching types loses none. */
export interface ProgramDraft extends Partial<Record<TextName, string>> {
  type: Program["type"];
  method?: HttpProgram["method"];
  answer?: AnswerPaths;
}

export function draftOf(program: Program | undefined): ProgramDraft {
  if (!program) return { type: "http" };
  const timeout = `${program.timeout_seconds ?? ""}`;
  if (program.type === "function") return { ...program, timeout };
  if (program.type === "command") return { ...program, timeout, args: program.args?.join("\n") };
  const { headers = {}, body = "", max_concurrency = "" } = program;
  return {
    ...program,
    timeout,
    limit: `${max_concurrency}`,
    headers: Object.entries(headers)
      .map(([name, value]) => `${name}: ${value}`)
      .join("\n"),
    body: typeof body === "string" ? body : JSON.stringify(body, null, 2),
  };
}

const orUnset = (text: string | undefined): string | undefined => text?.trim() || undefined;

/** Throws where a header's line can't be read. The server checks the rest. */
export function programOf(draft: ProgramDraft): Program {
  const { type, method, url = "", file = "", command = "", args = "", headers = "", timeout = "", limit = "" } = draft;
  const [timeout_seconds, cwd] = [numberOrUnset(timeout), orUnset(draft.cwd)];
  if (type === "function") {
    const [name, python] = [orUnset(draft.name), orUnset(draft.python)];
    return { type, file: file.trim(), name, cwd, python, timeout_seconds };
  }
  if (type === "command") return { type, command: command.trim(), args: linesOf(args), cwd, timeout_seconds };
  const paths = AnswerPaths.keyof().options.flatMap((field) => {
    const path = orUnset(draft.answer?.[field]);
    return path ? [[field, path]] : [];
  });
  return {
    type,
    url,
    method: method === "POST" ? undefined : method,
    headers: pairsIn(headers, "header"),
    body: method === "GET" ? undefined : orUnset(draft.body),
    answer: paths.length > 0 ? Object.fromEntries(paths) : undefined,
    timeout_seconds,
    max_concurrency: numberOrUnset(limit),
  };
}

/** Where a program is, on one line. */
export function locationOf(program: Program): string {
  if (program.type === "http") return `${program.method ?? "POST"} ${program.url}`;
  if (program.type === "command") return [program.command, ...(program.args ?? [])].join(" ");
  return program.file + (program.name ? `:${program.name}` : "");
}
