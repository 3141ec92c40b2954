import { type ReactNode, useState } from "react";
import type { CallParameters } from "../../core/models/parameters.ts";
import { CallParameterFields } from "../ui/call-parameters.tsx";

interface MoreCallOptionsProps {
  value: CallParameters;
  onChange(value: CallParameters): void;
}

/** The call parameters of a run config or a judge, folded away unless it has some. */
export function MoreCallOptions({ value, onChange }: MoreCallOptionsProps): ReactNode {
  const [startsOpen] = useState(Object.keys(value).length > 0);
  return (
    <details open={startsOpen}>
      <summary className="w-fit text-muted">Reasoning and other request options</summary>
      <div className="pt-3">
        <CallParameterFields value={value} onChange={onChange} />
      </div>
    </details>
  );
}

/** For a page's list of facts. A header's value may be a credential, so only its name is shown. */
export const callFacts = (parameters: CallParameters): Record<string, string | null> => ({
  "Reasoning effort": parameters.reasoning_effort ?? null,
  Seed: parameters.seed?.toString() ?? null,
  "Stop sequences": parameters.stop?.map((text) => JSON.stringify(text)).join(", ") ?? null,
  "Extra request fields": parameters.extra_body ? JSON.stringify(parameters.extra_body) : null,
  "Extra headers": parameters.extra_headers ? Object.keys(parameters.extra_headers).join(", ") : null,
});
