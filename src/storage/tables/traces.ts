import type { JsonObject } from "../../core/json.ts";
import type { TraceSettings } from "../../core/traces/settings.ts";
import type { AgentAccess } from "../../core/traces/traces.ts";
import type { ItemInput } from "../../core/workspace/items.ts";
import type { Json } from "../json.ts";

/** A span as it was sent, whatever its conventions. They are read from it again each time that it is shown. */
export interface SpanRecord {
  name: string;
  /** Milliseconds since 1970, with a fraction. */
  start: number;
  end: number;
  error: string | null;
  attributes: JsonObject;
  resource: JsonObject;
  events: Array<{ name: string; attributes: JsonObject }>;
}

/** Compared number by number. The lower one is the better source. */
export type Rank = number[];

/** What a trace's spans add up to. Each ranked field comes from one span, and a later span may outrank that one. */
export interface TraceSummary {
  label: { rank: Rank; value: { name: string; service: string | null } } | null;
  session: { rank: Rank; value: string } | null;
  input: { rank: Rank; value: ItemInput } | null;
  output: { rank: Rank; value: string } | null;
  error: { rank: Rank; value: string } | null;
  has_root: boolean;
  start: number;
  end: number;
  models: string[];
}

export interface SpanUsage {
  input_tokens: number | null;
  output_tokens: number | null;
  cost_usd: number | null;
}

export interface TracesTables {
  /** A project's settings and totals. Whoever changes its traces first locks this row. */
  trace_stores: {
    project_id: string;
    settings: Json<TraceSettings>;
    trace_count: number;
    span_count: number;
    bytes: number;
  };
  trace_keys: {
    id: string;
    project_id: string;
    name: Json<string>;
    /** The key itself is never stored. */
    sha256: string;
    last_characters: string;
    created_at: number;
  };
  traces: SpanUsage & {
    /** In order of arrival. Spans are stored under it, so that those of one trace lie together. */
    number: number;
    project_id: string;
    id: string;
    agent_access: AgentAccess;
    /** Where its item would be dealt. Null while it is undecided. */
    bucket: number | null;
    session: Json<string> | null;
    /** Of its input, as an item's is. */
    copy_hash: string | null;
    started_at: number;
    /** When its first span arrived, and its latest. */
    received_at: number;
    touched_at: number;
    span_count: number;
    bytes: number;
    summary: Json<TraceSummary>;
  };
  spans: SpanUsage & { trace_number: number; id: string; parent_id: string | null; record: Json<SpanRecord> };
  /** It outlasts the trace, so that a trace which is imported again makes no second item. */
  trace_items: { item_id: string; task_id: string; trace_id: string };
}
