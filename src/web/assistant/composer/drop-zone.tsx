import { FileUp } from "lucide-react";
import { type DragEvent, type ReactNode, useState } from "react";

interface DropZoneProps {
  /** Without it, files are ignored. The browser still doesn't leave the page to open them. */
  onFiles: ((files: FileList) => void) | undefined;
  children: ReactNode;
}

const holdsFiles = (event: DragEvent): boolean => event.dataTransfer.types.includes("Files");

export function DropZone({ onFiles, children }: DropZoneProps): ReactNode {
  const [over, setOver] = useState(false);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the composer's Attach button does the same from the keyboard.
    <div
      className="@container relative flex min-h-0 flex-1 flex-col"
      onDragOver={(event) => {
        if (!holdsFiles(event)) return;
        event.preventDefault();
        setOver(true);
      }}
      onDragLeave={({ currentTarget, relatedTarget }) =>
        setOver(over && relatedTarget instanceof Node && currentTarget.contains(relatedTarget))
      }
      onDrop={(event) => {
        if (!holdsFiles(event)) return;
        event.preventDefault();
        setOver(false);
        onFiles?.(event.dataTransfer.files);
      }}
    >
      {children}
      {over && onFiles && (
        <div className="pointer-events-none absolute inset-2 z-20 flex flex-col items-center justify-center gap-1 rounded-box border-2 border-dashed border-primary bg-base-100/95">
          <FileUp className="mb-1 size-6 text-primary" />
          <p className="text-base font-semibold">Drop to attach</p>
          <p className="text-muted">CSV, Excel, JSON or JSON Lines</p>
        </div>
      )}
    </div>
  );
}
