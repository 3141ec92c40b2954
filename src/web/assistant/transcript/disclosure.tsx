import { ChevronRight, type LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";

interface DisclosureProps {
  icon?: LucideIcon;
  iconClassName?: string;
  label: string;
  /** Words after the label, which are never cut short. */
  note?: ReactNode;
  children: ReactNode;
}

/** A quiet line that opens. What it hides is not drawn until then. */
export function Disclosure({ icon: Icon, iconClassName = "", label, note, children }: DisclosureProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <div className="text-sm">
      <button
        type="button"
        aria-expanded={open}
        className="flex max-w-full items-center gap-2 rounded-selector py-0.5 text-left text-muted hover:text-base-content"
        onClick={() => setOpen(!open)}
      >
        {Icon && <Icon className={`size-3.5 ${iconClassName}`} />}
        <span className="truncate">{label}</span>
        {note && <span className="shrink-0">{note}</span>}
        <ChevronRight className={`-ml-1 size-3.5 ${open ? "rotate-90" : ""}`} />
      </button>
      {open && <div className="mt-1 ml-[6.5px] border-l border-line pb-1 pl-3.5">{children}</div>}
    </div>
  );
}
