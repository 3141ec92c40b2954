import type { ReactNode } from "react";
import type { ToolStep } from "../../core/workspace/outputs.ts";
import { Badge } from "../ui/badge.tsx";
import { OutputValue } from "../ui/value.tsx";

export function ToolCalls({ calls, withoutResult }: { calls: ToolStep[]; withoutResult: string }): ReactNode {
  return calls.map((call, index) => (
    <details key={index} className="py-0.5">
      <summary className="wrap-anywhere">
        Called <span className="font-medium">{call.name}</span> {call.failed && <Badge tone="error">Failed</Badge>}
      </summary>
      <div className="mt-1 flex flex-col gap-2 border-l border-edge pl-3">
        <OutputValue text={call.arguments} />
        <div>
          <div className="text-xs leading-5 text-muted">Result</div>
          {call.result === null ? withoutResult : <OutputValue text={call.result} />}
        </div>
      </div>
    </details>
  ));
}
