import type { ReactNode } from "react";
import type { OutputOf } from "../../core/client.ts";
import { formatCost, formatDuration, plural } from "../../core/format.ts";
import { type Output, type Passage, type TraceRound, toolStepsOf } from "../../core/workspace/outputs.ts";
import { CopyButton } from "../ui/copy-button.tsx";
import { Notice } from "../ui/states.tsx";
import { Exhibit, OutputValue, Value, valueLine } from "../ui/value.tsx";
import { ConversationView } from "./conversation-view.tsx";
import { ToolCalls } from "./tool-calls.tsx";

/** What a run config answered, with how it got there and what is wrong with its form. */
export function OutputView({ output }: { output: Output }): ReactNode {
  const { text, flaw, reasoning, trace, warnings, context, tool_calls = [], metadata = {}, conversation } = output;
  return (
    <>
      {reasoning && (
        <details>
          <summary className="w-fit text-muted">Reasoning</summary>
          <p className="verbatim mt-1 text-muted">{reasoning}</p>
        </details>
      )}
      {!conversation && trace.length > 0 && (
        <Exhibit title="Tool calls">
          {trace.map((round, index) => (
            <Round key={index} round={round} />
          ))}
        </Exhibit>
      )}
      {conversation ? (
        <ConversationView conversation={conversation} />
      ) : (
        <Exhibit title="Output" aside={<CopyButton text={text} label="Copy the output" />}>
          <OutputValue text={text} />
        </Exhibit>
      )}
      {context && (
        <Exhibit title="Retrieved passages" capped>
          <Passages passages={context} />
        </Exhibit>
      )}
      {!conversation && tool_calls.length > 0 && (
        <Exhibit title="Tool calls">
          <ToolCalls calls={toolStepsOf(output)} withoutResult="The app reported none." />
        </Exhibit>
      )}
      {Object.keys(metadata).length > 0 && (
        <Exhibit title="Metadata from the app" capped>
          <Value value={metadata} />
        </Exhibit>
      )}
      {flaw && <Notice tone="warning">{flaw.message}</Notice>}
      {warnings.map((warning) => (
        <Notice key={warning}>{warning}</Notice>
      ))}
    </>
  );
}

/** The time, tokens and cost of one try. */
export function trialSummary({ usage, cost_usd, latency_ms }: OutputOf<"try_run_config">): string {
  const tokens = usage && plural(usage.input_tokens + usage.output_tokens, "token");
  const cost = cost_usd === null ? "price unknown" : formatCost(cost_usd);
  return [formatDuration(latency_ms), tokens, cost].filter(Boolean).join(" · ");
}

function Passages({ passages }: { passages: Passage[] }): ReactNode {
  if (passages.length === 0) return <p className="text-muted">The app found none.</p>;
  return (
    <ol className="flex flex-col gap-2">
      {passages.map((passage, index) => (
        <li key={index} className="grid grid-cols-[1.5rem_minmax(0,1fr)]">
          <span className="text-muted tabular-nums">{index + 1}</span>
          <PassageView passage={passage} />
        </li>
      ))}
    </ol>
  );
}

/** A record with a text is shown as that text, under a line with its other fields. */
function PassageView({ passage }: { passage: Passage }): ReactNode {
  if (typeof passage === "string" || typeof passage.text !== "string") return <Value value={passage} />;
  const { text, ...others } = passage;
  return (
    <div>
      <p className="text-xs leading-5 text-muted wrap-anywhere">{valueLine(others)}</p>
      <Value value={text} />
    </div>
  );
}

function Round({ round }: { round: TraceRound }): ReactNode {
  return (
    <>
      {round.text && <p className="verbatim text-muted">{round.text}</p>}
      <ToolCalls calls={round.calls} withoutResult="None: this was its last reply." />
    </>
  );
}
