import type { ReactNode } from "react";
import { formatCost, formatCount, formatDuration, humanize } from "../../core/format.ts";
import type { Span, SpanMessage, Trace } from "../../core/traces/traces.ts";
import { useApi } from "../api/queries.ts";
import { Badge } from "../ui/badge.tsx";
import { Facts } from "../ui/page.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { Exhibit, OutputValue, Value } from "../ui/value.tsx";
import { KINDS } from "./span-tree.tsx";

export const usageFacts = ({
  duration_ms,
  input_tokens,
  output_tokens,
  cost_usd,
}: Trace | Span): Record<string, ReactNode> => ({
  Took: formatDuration(duration_ms),
  Tokens:
    (input_tokens ?? output_tokens) === null
      ? null
      : `${formatCount(input_tokens ?? 0)} in, ${formatCount(output_tokens ?? 0)} out`,
  Cost: (input_tokens ?? cost_usd) === null ? null : formatCost(cost_usd),
});

export function SpanView({ trace, spanId }: { trace: Trace; spanId: string }): ReactNode {
  // A span never changes, and asking again would fail once its trace is deleted.
  const input = { id: trace.id, project_id: trace.project_id, span_id: spanId };
  const query = useApi("get_span", input, { keepPrevious: true, staleTime: Infinity });
  return (
    <section aria-label="Span" className="flex min-w-0 flex-col gap-3">
      <Loaded query={query}>{(span) => <SpanContent key={span.id} span={span} />}</Loaded>
    </section>
  );
}

function SpanContent({ span }: { span: Span }): ReactNode {
  const { kind, input, output, input_messages, output_messages, passages, events } = span;
  const isTool = kind === "tool";
  return (
    <>
      <div className="flex min-h-6 items-center gap-2">
        <h2 className="truncate font-medium">{span.name}</h2>
        <Badge>{KINDS[kind].label}</Badge>
      </div>
      <Facts facts={{ Model: span.model, ...usageFacts(span) }} />
      {span.error !== null && <Notice tone="warning">{span.error}</Notice>}
      {kind === "llm" && input === null && input_messages.length === 0 && (
        <Notice>
          This span records no messages. Many instrumentations leave them out until you turn their capture on.
        </Notice>
      )}
      <Messages title="Messages" messages={input_messages} />
      {input !== null && (
        <Exhibit title={isTool ? "Arguments" : kind === "retriever" ? "Query" : "Input"} capped>
          <Value value={input} />
        </Exhibit>
      )}
      <Messages title="Reply" messages={output_messages} />
      {passages.length > 0 && (
        <Exhibit title="Passages">
          <Value value={passages} />
        </Exhibit>
      )}
      {output !== null && (
        <Exhibit title={isTool ? "Result" : "Output"} capped>
          <Value value={output} />
        </Exhibit>
      )}
      <details>
        <summary className="w-fit text-muted">Attributes{events.length > 0 && " and events"}</summary>
        <pre className="verbatim mt-2 font-mono text-xs leading-5">
          {JSON.stringify({ attributes: span.attributes, resource: span.resource, events }, null, 2)}
        </pre>
      </details>
    </>
  );
}

function Messages({ title, messages }: { title: string; messages: SpanMessage[] }): ReactNode {
  if (messages.length === 0) return null;
  return (
    <Exhibit title={title}>
      <ol className="flex flex-col gap-3">
        {messages.map(({ role, content, tool_calls }, index) => (
          <li key={index}>
            <div className="text-xs leading-5 font-medium text-primary wrap-anywhere">{humanize(role)}</div>
            {content !== "" &&
              (role === "tool" ? <OutputValue text={content} /> : <p className="verbatim">{content}</p>)}
            {tool_calls.map((call, at) => (
              <div key={at} className="wrap-anywhere">
                Called <span className="font-medium">{call.name}</span>
                <div className="mt-1 border-l border-edge pl-3">
                  <Value value={call.arguments} />
                </div>
              </div>
            ))}
          </li>
        ))}
      </ol>
    </Exhibit>
  );
}
