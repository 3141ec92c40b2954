import type { ReactNode } from "react";
import type { Claim } from "../../../core/evals/verdict-details.ts";
import { Badge } from "../../ui/badge.tsx";
import { Exhibit } from "../../ui/value.tsx";

/** What a faithfulness judge found in an output, the unsupported claims first. */
export function Claims({ claims }: { claims: Claim[] }): ReactNode {
  return (
    <Exhibit title="Claims" capped>
      <ul className="flex flex-col gap-2">
        {claims
          .toSorted((a, b) => Number(a.supported) - Number(b.supported))
          .map(({ claim, supported, reason }) => (
            <li key={claim} className="grid grid-cols-[6rem_minmax(0,1fr)] justify-items-start gap-x-2 wrap-anywhere">
              <Badge tone={supported ? "success" : "error"}>{supported ? "Supported" : "Unsupported"}</Badge>
              <div>
                <p>{claim}</p>
                <p className="text-muted">{reason}</p>
              </div>
            </li>
          ))}
      </ul>
    </Exhibit>
  );
}
