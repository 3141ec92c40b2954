import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";

export const LINES = "panel divide-y divide-line overflow-hidden";
export const LINE_LINK = "block px-3 py-2 -outline-offset-2 hover:bg-base-200";

interface LineProps {
  icon: ReactNode;
  name: string | undefined;
  /** The first to give way where there is little room. */
  about: string;
  facts: Array<string | false | undefined>;
}

/** Something that works in the background, a job or a sub-agent, as it stands now. */
export function Line({ icon, name, about, facts }: LineProps): ReactNode {
  return (
    <span className="flex items-center gap-2">
      <span aria-hidden className="w-3.5 shrink-0">
        {icon}
      </span>
      <span className="flex min-w-0 flex-1 gap-x-2 @max-xl:flex-col @xl:items-center">
        <span className="flex min-w-0 flex-1 gap-2">
          <span className="truncate font-medium">{name}</span>
          <span className="flex-1 truncate text-muted">{about}</span>
        </span>
        <span className="truncate text-xs text-muted tabular-nums @xl:max-w-1/2">
          {facts.filter(Boolean).join(" · ")}
        </span>
      </span>
      <ChevronRight className="-mr-1 size-3.5 text-muted" />
    </span>
  );
}
