import type { InboxMessage, Report } from "../../../core/conversation/messages.ts";
import type { Call, Entry, ReplyEntry } from "../../../core/conversation/state.ts";
import { isJsonObject } from "../../../core/json.ts";

export type Step = { key: string } & ({ kind: "call"; call: Call } | { kind: "reasoning"; text: string });

/** Neighbours of the first four kinds are drawn as one row. */
export type Row = { key: string } & (
  | { kind: "steps"; steps: Step[] }
  | { kind: "jobs"; ids: string[] }
  | { kind: "subagents"; ids: string[] }
  | { kind: "reports"; reports: Report[] }
  | { kind: "message"; message: Exclude<InboxMessage, Report> }
  | { kind: "comparison"; id: string }
  | { kind: "answer"; text: string; reasoning: string; finish: ReplyEntry["finish"] }
  | Exclude<Entry, { kind: "reply" | "reminder" | "message" }>
);

const STARTS_JOBS = new Set(["run_eval", "start_optimisation", "calibrate_judges", "resume_job", "retry_job_errors"]);
const WAITS = new Set(["wait_for_jobs", "wait_for_subagents"]);

export const outputOf = ({ result }: Call): Record<string, unknown> =>
  result?.status === "ok" && isJsonObject(result.output) ? result.output : {};

/**
 * The transcript as it is read: runs of tool calls are grouped, and what they started stands as a card,
 * which also speaks for the wait for it.
 */
export function rowsOf(entries: Entry[]): Row[] {
  const rows: Row[] = [];
  const carded = new Set<unknown>();
  /** Jobs whose notice would only repeat their card, since a wait for them has just ended well. */
  const awaited = new Set<unknown>();
  for (const entry of entries) {
    if (entry.kind === "reply") {
      for (const row of wordsOf(entry)) append(rows, row);
      for (const call of entry.calls.filter(isShown)) {
        const ended = waitedOut(call);
        if (ended?.every((id) => carded.has(id))) {
          for (const id of ended) awaited.add(id);
          continue;
        }
        const row = rowOfCall(`${entry.key}.${call.id}`, call);
        if ("ids" in row) for (const id of row.ids) carded.add(id);
        append(rows, row);
      }
    } else if (entry.kind === "message") {
      const { key, message } = entry;
      if (message.kind === "job" && awaited.delete(message.job.id) && message.job.status === "succeeded") continue;
      append(
        rows,
        message.kind === "report" ? { key, kind: "reports", reports: [message] } : { key, kind: "message", message },
      );
    } else if (entry.kind !== "reminder") rows.push(entry);
  }
  return rows;
}

/** The activity line speaks for an open call, unless the user is to decide on it, and a divider for a change of mode. */
const isShown = ({ name, result, proposal }: Call): boolean =>
  result ? !(result.status === "ok" && name.endsWith("_auto_mode")) : proposal !== undefined;

/** The jobs or sub-agents of a wait that lasted until they were done. */
function waitedOut(call: Call): unknown[] | undefined {
  const { timed_out, interrupted, jobs, subagents } = outputOf(call);
  if (!WAITS.has(call.name) || timed_out !== false || interrupted) return undefined;
  return [jobs ?? subagents].flat().map((it) => (isJsonObject(it) ? (it.id ?? it.subagent_id) : undefined));
}

function wordsOf({ key, text, reasoning, finish }: Extract<Entry, { kind: "reply" }>): Row[] {
  if (text.trim()) return [{ key, kind: "answer", text, reasoning, finish }];
  return reasoning.trim() ? [{ key, kind: "steps", steps: [{ key, kind: "reasoning", text: reasoning }] }] : [];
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
  else if (last?.kind === "reports" && row.kind === "reports") last.reports.push(...row.reports);
  else if (last?.kind === row.kind && "ids" in last && "ids" in row) last.ids = [...new Set([...last.ids, ...row.ids])];
  else rows.push(row);
}
