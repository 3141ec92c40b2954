import { AgentAccess, type TraceFilter } from "../../core/traces/traces.ts";

const HOUR_MS = 60 * 60_000;

export const PERIODS = [
  { value: "", label: "Any time" },
  { value: "1", label: "Last hour" },
  { value: "24", label: "Last day" },
  { value: "168", label: "Last week" },
];

export const SHOWN = [
  { value: "", label: "All traces" },
  { value: "failed", label: "With an error" },
  { value: "5000", label: "Over 5 s" },
  { value: "30000", label: "Over 30 s" },
  { value: "open", label: "Open to agents" },
  { value: "held_back", label: "Held back" },
];

/** A period counts back from `now`, which the page holds still, so that a count and an action mean the same traces. */
export function filterOf(params: URLSearchParams, now: number): TraceFilter {
  const text = (name: string): string | undefined => params.get(name)?.slice(0, 1000) || undefined;
  const [hours, show] = [Number(text("hours")), text("show")];
  return {
    search: text("search"),
    in_spans: (text("search") && params.has("in_spans")) || undefined,
    name: text("name"),
    service: text("service"),
    model: text("model"),
    session_id: text("session"),
    since: hours > 0 ? Math.max(0, Math.round(now - hours * HOUR_MS)) : undefined,
    failed: show === "failed" || undefined,
    min_duration_ms: Number(show) > 0 ? Number(show) : undefined,
    agent_access: AgentAccess.safeParse(show).data,
  };
}

export const isNarrowed = (filter: TraceFilter): boolean => Object.values(filter).some((value) => value !== undefined);
