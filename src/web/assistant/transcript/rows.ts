import { isRecord } from "../../../core/conversation/calls.ts";
import type { Call, Entry, ReplyEntry } from "../../../core/conversation/state.ts";

export type Step = { key: string } & ({ kind: "call"; call: Call } | { kind: "reasoning"; text: string });

/** Neighbours of the first three kinds are drawn as one row. */
export type Row = { key: string } & (
  | { kind: "steps"; steps: Step[] }
  | { kind: "jobs"; ids: string[] }
  | { kind: "subagents"; ids: string[] }
  | { kind: "comparison"; id: string }
  | { kind: "answer"; text: string; reasoning: string; finish: ReplyEntry["finish"] }
  | Exclude<Entry, { kind: "reply" | "reminder" }>
);

const STARTS_JOBS = new Set(["run_eval", "calibrate_judges", "resume_job", "retry_job_errors"]);

export const outputOf = ({ result }: Call): Record<string, unknown> =>
  result?.status === "ok" && isRecord(result.output) ? result.output : {};

/** The transcript as it is read: runs of tool calls are grouped, and what they started stands as a card. */
export function rowsOf(entries: Entry[]): Row[] {
  const rows: Row[] = [];
  /** The jobs that have a card, and were waited for. A notice of how one ended would say what the card says. */
  const [carded, awaited] = [new Set<unknown>(), new Set<unknown>()];
  for (const entry of entries) {
    if (entry.kind === "reply") {
      for (const row of rowsOfReply(entry)) {
        if (row.kind === "jobs") for (const id of row.ids) carded.add(id);
        append(rows, row);
      }
      for (const id of entry.calls.flatMap(endingsSeenBy)) if (carded.has(id)) awaited.add(id);
    } else if (entry.kind === "message" && entry.message.kind === "job") {
      if (!awaited.delete(entry.message.job.id)) rows.push(entry);
    } else if (entry.kind !== "reminder") rows.push(entry);
  }
  return rows;
}

function endingsSeenBy(call: Call): unknown[] {
  const jobs = call.name === "wait_for_jobs" ? [outputOf(call).jobs].flat().filter(isRecord) : [];
  return jobs.filter(({ status }) => status === "succeeded").map(({ id }) => id);
}

function rowsOfReply({ key, text, reasoning, finish, calls }: Extract<Entry, { kind: "reply" }>): Row[] {
  // The activity line speaks for a call that is still open, unless the user is to decide on it.
  const shown = calls
    .filter((call) => call.result || call.proposal)
    .map((call) => rowOfCall(`${key}.${call.id}`, call));
  if (text.trim()) return [{ key, kind: "answer", text, reasoning, finish }, ...shown];
  if (!reasoning.trim()) return shown;
  return [{ key, kind: "steps", steps: [{ key, kind: "reasoning", text: reasoning }] }, ...shown];
}

function rowOfCall(key: string, call: Call): Row {
  const { id, job_id, job_ids, subagent_id } = outputOf(call);
  if (call.name === "spawn_subagent" && typeof subagent_id === "string") {
    return { key, kind: "subagents", ids: [subagent_id] };
  }
  if (call.name === "compare_run_configs" && typeof id === "string") return { key, kind: "comparison", id };
  const started = STARTS_JOBS.has(call.name) ? [job_id ?? job_ids ?? id].flat() : [];
  const ids = started.filter((value) => typeof value === "string");
  return ids.length > 0 ? { key, kind: "jobs", ids } : { key, kind: "steps", steps: [{ key, kind: "call", call }] };
}

function append(rows: Row[], row: Row): void {
  const last = rows.at(-1);
  if (last?.kind === "steps" && row.kind === "steps") last.steps.push(...row.steps);
  else if (last?.kind === row.kind && "ids" in last && "ids" in row) last.ids = [...new Set([...last.ids, ...row.ids])];
  else rows.push(row);
}
