import type { ReactNode } from "react";
import { Button, type ButtonProps } from "../ui/button.tsx";

export function Rows({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <ul aria-label={label} className="panel divide-y divide-line">
      {children}
    </ul>
  );
}

interface RowProps {
  title: string;
  badges?: ReactNode;
  detail: string;
  actions: ReactNode;
  /** Shown under the row, such as the result of a test. */
  children?: ReactNode;
}

export function Row({ title, badges, detail, actions, children }: RowProps): ReactNode {
  return (
    <li className="flex flex-col gap-2 px-4 py-3">
      <div className="flex items-center gap-4">
        <div className="min-w-0 flex-1">
          <div className="flex items-center gap-2">
            <h3 className="truncate font-medium">{title}</h3>
            {badges}
          </div>
          <p className="truncate text-muted" title={detail}>
            {detail}
          </p>
        </div>
        <div className="flex shrink-0 items-center gap-1.5">{actions}</div>
      </div>
      {children}
    </li>
  );
}

/** Every row has the same verbs, so a screen reader also hears what this one is `of`. */
export function RowButton({ verb, of, ...button }: ButtonProps & { verb: string; of: string }): ReactNode {
  return (
    <Button aria-label={`${verb} ${of}`} {...button}>
      {verb}
    </Button>
  );
}
