import type { SpanOutline } from "./traces.ts";

/** Each span after its parent. One whose parent is missing, or that is its own ancestor, stands at the top. */
export function inTreeOrder(spans: SpanOutline[]): Array<{ span: SpanOutline; depth: number }> {
  const children = new Map<string | null, SpanOutline[]>(spans.map(({ id }) => [id, []]));
  for (const span of spans) children.get(span.parent_id)?.push(span);
  const tops = spans.filter(({ parent_id }) => !children.has(parent_id));
  const rows = new Map<string, { span: SpanOutline; depth: number }>();
  const due = [...tops, ...spans].map((span) => ({ span, depth: 0 })).reverse();
  for (let row = due.pop(); row; row = due.pop()) {
    if (rows.has(row.span.id)) continue;
    rows.set(row.span.id, row);
    const depth = row.depth + 1;
    due.push(...(children.get(row.span.id) ?? []).map((span) => ({ span, depth })).reverse());
  }
  return [...rows.values()];
}
