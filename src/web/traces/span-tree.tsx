import { Binary, Bot, Circle, Link2, type LucideIcon, Search, Sparkles, Wrench } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useMemo } from "react";
import { formatCost, formatDuration, plural } from "../../core/format.ts";
import type { SpanKind, SpanOutline } from "../../core/traces/traces.ts";
import { inTreeOrder } from "../../core/traces/tree.ts";

export const KINDS: Record<SpanKind, { icon: LucideIcon; label: string }> = {
  llm: { icon: Sparkles, label: "Model call" },
  agent: { icon: Bot, label: "Agent" },
  chain: { icon: Link2, label: "Chain" },
  tool: { icon: Wrench, label: "Tool call" },
  retriever: { icon: Search, label: "Retrieval" },
  embedding: { icon: Binary, label: "Embedding" },
  other: { icon: Circle, label: "Span" },
};

const DEEPEST_INDENT = 8;

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const { key, currentTarget } = event;
  const next = key === "ArrowDown" ? currentTarget.nextElementSibling : currentTarget.previousElementSibling;
  if (!["ArrowDown", "ArrowUp"].includes(key) || !(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
  next.click();
}

interface SpanTreeProps {
  spans: SpanOutline[];
  totalMs: number;
  chosenId: string | undefined;
  onChoose(id: string): void;
}

/** The spans, with a bar for when each ran. The arrow keys move through them. */
export function SpanTree({ spans, totalMs, chosenId, onChoose }: SpanTreeProps): ReactNode {
  const rows = useMemo(() => inTreeOrder(spans), [spans]);
  const share = (ms: number): string => `${(100 * ms) / (totalMs || 1)}%`;
  return (
    <section className="flex flex-col gap-1">
      <h2 className="flex min-h-6 items-center font-medium">{plural(spans.length, "span")}</h2>
      <div role="tree" aria-label="Spans" className="panel max-h-[60vh] overflow-y-auto p-1">
        {rows.map(({ span, depth }) => {
          const { icon: Icon, label } = KINDS[span.kind];
          const failed = span.error !== null;
          return (
            <button
              key={span.id}
              type="button"
              role="treeitem"
              aria-level={depth + 1}
              aria-selected={span.id === chosenId}
              tabIndex={span.id === chosenId ? 0 : -1}
              className="flex h-8 w-full items-center gap-2 rounded-field pr-2 text-left -outline-offset-2 hover:bg-base-200 aria-selected:bg-primary/8"
              style={{ paddingLeft: `${0.5 + Math.min(depth, DEEPEST_INDENT)}rem` }}
              onClick={() => onChoose(span.id)}
              onKeyDown={moveFocus}
            >
              <Icon
                role="img"
                aria-label={failed ? `${label}, failed` : label}
                className={failed ? "text-error" : "text-muted"}
              />
              <span className={`min-w-0 flex-1 truncate ${failed ? "text-error" : ""}`}>{span.name || label}</span>
              {span.kind === "llm" && span.cost_usd !== null && (
                <span className="text-xs text-muted tabular-nums">{formatCost(span.cost_usd)}</span>
              )}
              <span className="w-14 shrink-0 text-right text-xs text-muted tabular-nums">
                {formatDuration(span.duration_ms)}
              </span>
              <span className="flex h-1.5 w-24 shrink-0 rounded-full bg-base-300">
                <span className="shrink" style={{ width: share(span.offset_ms) }} />
                <span
                  className={`min-w-0.5 shrink-0 rounded-full ${failed ? "bg-error" : "bg-primary"}`}
                  style={{ width: share(span.duration_ms) }}
                />
              </span>
            </button>
          );
        })}
      </div>
    </section>
  );
}
