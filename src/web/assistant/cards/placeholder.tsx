import type { ReactNode } from "react";
import { ApiError } from "../../../core/client.ts";

interface PlaceholderProps {
  thing: string;
  error: Error | null;
  /** The height of the card to come, so that the transcript doesn't jump. */
  className: string;
}

/** Stands for a card whose data has not arrived. */
export function Placeholder({ thing, error, className }: PlaceholderProps): ReactNode {
  if (!error) return <div aria-busy className={className} />;
  const gone = error instanceof ApiError && error.status === 404;
  return (
    <p className="px-3 py-2 text-muted">
      {gone ? `This ${thing} has been deleted.` : `This ${thing} could not be loaded. ${error.message}`}
    </p>
  );
}
