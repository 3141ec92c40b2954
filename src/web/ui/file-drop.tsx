import { FileUp, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";

interface FileDropProps {
  /** The kinds of file that it takes. */
  hint: string;
  /** What is happening to the chosen file. No other can be chosen meanwhile. */
  progress: string | undefined;
  onFile(file: File): void;
}

export function FileDrop({ hint, progress, onFile }: FileDropProps): ReactNode {
  return (
    <div className="relative flex flex-col items-center gap-1 rounded-box border border-dashed border-edge px-6 py-12 text-center outline-primary hover:bg-base-200 has-focus-visible:outline-2">
      {progress ? (
        <LoaderCircle className="mb-2 size-6 animate-spin text-muted" />
      ) : (
        <FileUp className="mb-2 size-6 text-muted" />
      )}
      <p role="status" className="font-medium wrap-anywhere">
        {progress ?? "Drop a file here, or click to choose one"}
      </p>
      <p className="text-muted">{hint}</p>
      {/* The input covers the whole box, and a file input takes dropped files by itself. */}
      <input
        type="file"
        aria-label="File to import"
        className="absolute inset-0 cursor-pointer opacity-0"
        disabled={progress !== undefined}
        onChange={({ target }) => {
          const file = target.files?.[0];
          target.value = "";
          if (file) onFile(file);
        }}
      />
    </div>
  );
}
