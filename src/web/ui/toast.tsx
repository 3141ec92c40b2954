import { CircleAlert, CircleCheck, X } from "lucide-react";
import type { ReactNode } from "react";
import { messageOf } from "../../core/errors.ts";
import { IconButton } from "./button.tsx";
import { createStore, useStore } from "./store.ts";
import { showInTopLayer } from "./top-layer.ts";

interface Toast {
  id: number;
  message: string;
  failed: boolean;
}

const MOST_SHOWN = 3;
const toasts = createStore<Toast[]>([]);
let lastId = 0;

const dismiss = (id: number): void => toasts.set(toasts.get().filter((shown) => shown.id !== id));

function show(message: string, failed: boolean): void {
  const id = ++lastId;
  const others = toasts.get().filter((shown) => shown.message !== message);
  toasts.set([...others, { id, message, failed }].slice(-MOST_SHOWN));
  setTimeout(() => dismiss(id), failed ? 12_000 : 4_000);
}

export const toast = (message: string): void => show(message, false);
export const toastError = (error: unknown): void => show(messageOf(error), true);

export function Toasts(): ReactNode {
  const shown = useStore(toasts);
  return (
    <div aria-live="polite">
      {shown.length > 0 && (
        // The key shows it anew for each toast, which lifts it above a dialog that opened in between.
        <div
          key={shown.at(-1)?.id}
          ref={showInTopLayer}
          popover="manual"
          className="inset-auto bottom-5 left-1/2 flex -translate-x-1/2 flex-col items-center gap-2 overflow-visible bg-transparent"
        >
          {shown.map(({ id, message, failed }) => (
            <div key={id} className="panel flex max-w-lg items-center gap-2 py-2 pr-2 pl-3 text-base-content shadow-lg">
              {failed ? <CircleAlert className="text-error" /> : <CircleCheck className="text-success" />}
              <p className="verbatim">{message}</p>
              <IconButton small icon={X} label="Dismiss" onClick={() => dismiss(id)} />
            </div>
          ))}
        </div>
      )}
    </div>
  );
}
