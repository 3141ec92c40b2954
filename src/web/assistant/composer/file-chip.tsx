import { CircleAlert, FileText, LoaderCircle, X } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../../ui/button.tsx";

interface FileChipProps {
  name: string;
  state?: "uploading" | "failed" | "ready";
  onRemove?(): void;
}

export function FileChip({ name, state = "ready", onRemove }: FileChipProps): ReactNode {
  return (
    <span className="inline-flex h-7 max-w-full items-center gap-1.5 rounded-field border border-line bg-base-100 px-2 text-sm">
      {state === "ready" && <FileText className="text-muted" />}
      {state === "failed" && <CircleAlert role="img" aria-label="Not uploaded" className="text-error" />}
      {state === "uploading" && <LoaderCircle role="img" aria-label="Uploading" className="animate-spin text-muted" />}
      <span className="truncate">{name}</span>
      {onRemove && <IconButton small icon={X} label={`Remove ${name}`} className="-mr-1.5" onClick={onRemove} />}
    </span>
  );
}
