import type { ReactNode } from "react";

interface ChecklistProps {
  label: string;
  entries: Array<{ id: string; name: string; note?: ReactNode; disabled?: boolean }>;
  /** In the order of `entries`. */
  chosen: string[];
  /** How many may be chosen. */
  most?: number;
  action?: ReactNode;
  onChange(chosen: string[]): void;
}

/** A choice of several things from a list, which scrolls when it is long. */
export function Checklist({ label, entries, chosen, most = Infinity, action, onChange }: ChecklistProps): ReactNode {
  const toggle = (toggled: string, on: boolean): void =>
    onChange(entries.map(({ id }) => id).filter((id) => (id === toggled ? on : chosen.includes(id))));
  return (
    <fieldset aria-label={label} className="flex min-w-0 flex-col gap-1">
      <div className="flex min-h-6 items-center justify-between gap-2">
        <h3 className="font-medium">{label}</h3>
        {action}
      </div>
      <div className="max-h-46 divide-y divide-line overflow-y-auto rounded-field border border-edge empty:hidden">
        {entries.map(({ id, name, note, disabled }) => (
          <label
            key={id}
            className="flex cursor-pointer items-center gap-2.5 px-3 py-1.5 hover:bg-base-200 has-disabled:cursor-default has-disabled:text-muted"
          >
            <input
              type="checkbox"
              className="size-4 shrink-0 accent-primary"
              checked={chosen.includes(id)}
              disabled={disabled || (chosen.length >= most && !chosen.includes(id))}
              onChange={(event) => toggle(id, event.target.checked)}
            />
            <span className="min-w-0 flex-1 truncate">{name}</span>
            {note && <span className="max-w-1/2 truncate text-xs text-muted">{note}</span>}
          </label>
        ))}
      </div>
    </fieldset>
  );
}
