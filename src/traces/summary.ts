// A trace's summary is the same in whatever order its spans arrive, because each field goes to the span that ranks best.
import { clip } from "../core/format.ts";
import type { Rank, SpanUsage, TraceSummary } from "../storage/tables/traces.ts";
import { inputOf, outputOf, type SpanContent } from "./conventions/index.ts";
import { firstText } from "./conventions/values.ts";
import type { IncomingSpan } from "./span.ts";

const NAME_CHARACTERS = 200;
const ERROR_CHARACTERS = 1000;
const MOST_MODELS = 20;

export function summaryOf(span: IncomingSpan, content: SpanContent, session: string | undefined): TraceSummary {
  const { name, start, end, error, attributes, resource } = span.record;
  const isRoot = span.parent_id === null;
  const isStep = content.kind === "tool" || content.kind === "retriever" || content.kind === "embedding";
  const place = isRoot ? 0 : isStep ? 2 : 1;
  // An enclosing span starts first and ends last. Its id settles a tie.
  const id = Array.from(span.id.slice(-6), (character) => character.charCodeAt(0)).reduce(
    (sum, code) => sum * 128 + code,
  );
  const outermost = [Number(!isRoot), start, -end, id];
  const ranked = <Value>(value: Value | undefined, rank: Rank) => (value === undefined ? null : { rank, value });
  const service = firstText(resource["service.name"]);
  const label = {
    name: clip(firstText(attributes["ai.telemetry.functionId"]) ?? name, NAME_CHARACTERS),
    service: service ? clip(service, NAME_CHARACTERS) : null,
  };
  return {
    label: ranked(label, outermost),
    session: ranked(session, outermost),
    input: ranked(inputOf(content), [place, start, -end, id]),
    // What a tool or a search gave back is not the app's answer.
    output: ranked(place === 2 ? undefined : outputOf(content), [place, -end, start, id]),
    error: ranked(error === null ? undefined : clip(error, ERROR_CHARACTERS), outermost),
    has_root: isRoot,
    start,
    end,
    models: content.model && content.kind !== "chain" ? [clip(content.model, NAME_CHARACTERS)] : [],
  };
}

function better<Field extends { rank: Rank }>(a: Field | null, b: Field | null): Field | null {
  if (!a || !b) return a ?? b;
  const difference = a.rank.map((number, index) => number - (b.rank[index] ?? 0)).find(Boolean) ?? 0;
  return difference <= 0 ? a : b;
}

export const mergeSummaries = (a: TraceSummary, b: TraceSummary): TraceSummary => ({
  label: better(a.label, b.label),
  session: better(a.session, b.session),
  input: better(a.input, b.input),
  output: better(a.output, b.output),
  error: better(a.error, b.error),
  has_root: a.has_root || b.has_root,
  start: Math.min(a.start, b.start),
  end: Math.max(a.end, b.end),
  models: [...new Set([...a.models, ...b.models])].sort().slice(0, MOST_MODELS),
});

export type MeasuredSpan = SpanUsage & { id: string; parent_id: string | null };

/** Only the innermost spans with usage count, since a wrapping span repeats the totals of those inside it. */
export function totalUsage(spans: MeasuredSpan[]): SpanUsage {
  const parents = new Map(spans.map(({ id, parent_id }) => [id, parent_id]));
  const measured = spans.filter((span) => (span.input_tokens ?? span.output_tokens ?? span.cost_usd) !== null);
  const wrappers = new Set<string>();
  for (const { parent_id } of measured) {
    for (let id = parent_id; id && !wrappers.has(id); id = parents.get(id) ?? null) wrappers.add(id);
  }
  const calls = measured.filter(({ id }) => !wrappers.has(id));
  function sum(field: keyof SpanUsage): number | null {
    const amounts = calls.flatMap((span) => span[field] ?? []);
    return amounts.length > 0 ? amounts.reduce((a, b) => a + b) : null;
  }
  // The sum of some calls would pass for the whole cost.
  const isPriced = calls.every(({ cost_usd }) => cost_usd !== null);
  const reported = spans.find(({ parent_id }) => parent_id === null)?.cost_usd ?? null;
  return {
    input_tokens: sum("input_tokens"),
    output_tokens: sum("output_tokens"),
    cost_usd: isPriced ? sum("cost_usd") : reported,
  };
}
