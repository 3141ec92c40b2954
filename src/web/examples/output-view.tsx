import type { ReactNode } from "react";
import type { Output, TraceRound } from "../../core/workspace/outputs.ts";
import { Badge } from "../ui/badge.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { Notice } from "../ui/states.tsx";
import { Exhibit, OutputValue } from "../ui/value.tsx";

/** What a run config answered, with how it got there and what is wrong with its form. */
export function OutputView({ output: { text, flaw, reasoning, trace, warnings } }: { output: Output }): ReactNode {
  return (
    <>
      {reasoning && (
        <details>
          <summary className="w-fit text-muted">Reasoning</summary>
          <p className="verbatim mt-1 text-muted">{reasoning}</p>
        </details>
      )}
      {trace.length > 0 && (
        <Exhibit title="Tool calls">
          {trace.map((round, index) => (
            <Round key={index} round={round} />
          ))}
        </Exhibit>
      )}
      <Exhibit title="Output" aside={<CopyButton text={text} label="Copy the output" />}>
        <OutputValue text={text} />
      </Exhibit>
      {flaw && <Notice tone="warning">{flaw.message}</Notice>}
      {warnings.map((warning) => (
        <Notice key={warning}>{warning}</Notice>
      ))}
    </>
  );
}

function Round({ round }: { round: TraceRound }): ReactNode {
  return (
    <>
      {round.text && <p className="verbatim text-muted">{round.text}</p>}
      {round.calls.map((call, index) => (
        <details key={index} className="py-0.5">
          <summary className="wrap-anywhere">
            Called <span className="font-medium">{call.name}</span> {call.failed && <Badge tone="error">Failed</Badge>}
          </summary>
          <div className="mt-1 flex flex-col gap-2 border-l border-edge pl-3">
            <OutputValue text={call.arguments} />
            <div>
              <div className="text-xs leading-5 text-muted">Result</div>
              {call.result === null ? "The loop ended first." : <OutputValue text={call.result} />}
            </div>
          </div>
        </details>
      ))}
    </>
  );
}
