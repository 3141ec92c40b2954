import type { ComponentProps, ReactNode } from "react";
import { z } from "zod";
import { parseJson } from "../../core/json.ts";
import type { Rating } from "../../core/workspace/ratings.ts";
import { TextField } from "../ui/fields.tsx";
import { createStore, useStore } from "../ui/store.ts";

const STORAGE_KEY = "whetstone.reasons";
/** Enough of an output to tell it from the item's others. */
const OUTPUT_CHARS = 200;

const readTyped = (): Record<string, string> =>
  z
    .record(z.string(), z.string())
    .catch({})
    .parse(parseJson(localStorage.getItem(STORAGE_KEY) ?? ""));

/** Reasons that are typed and not yet stored. One is stored with a score, so for a skipped output it waits here. */
const typed = createStore(readTyped());

function setTyped(key: string, text: string | undefined): void {
  // Read again, since other tabs share the storage.
  const { [key]: _, ...others } = readTyped();
  typed.set(text === undefined ? others : { ...others, [key]: text });
  localStorage.setItem(STORAGE_KEY, JSON.stringify(typed.get()));
}

export interface Reason {
  text: string;
  /** The text, if it has been typed and not yet stored. */
  unsaved: string | undefined;
  hasRating: boolean;
  set(text: string): void;
  /** Call it once `unsaved` is stored. */
  saved(): void;
}

/** The reason for the rating of one output. It follows what is stored until it is touched. */
export function useReason(itemId: string, output: string, stored: Rating | undefined): Reason {
  const key = `${itemId} ${output.length} ${output.slice(0, OUTPUT_CHARS)}`;
  const unsaved = useStore(typed)[key];
  return {
    text: unsaved ?? stored?.note ?? "",
    unsaved,
    hasRating: stored !== undefined,
    set: (text) => setTyped(key, text || stored?.note ? text : undefined),
    saved: () => typed.get()[key] === unsaved && setTyped(key, undefined),
  };
}

interface ReasonFieldProps extends Pick<ComponentProps<typeof TextField>, "className" | "placeholder" | "disabled"> {
  reason: Reason;
  /** Also called at Escape, which may close the dialog around the field with no blur. */
  onLeave(): void;
}

export function ReasonField({ reason, onLeave, ...field }: ReasonFieldProps): ReactNode {
  return (
    <TextField
      {...field}
      label="Reason"
      optional
      hint={
        reason.hasRating
          ? "It is saved when you leave the field."
          : "It is saved once you give a score, and kept in this browser until then."
      }
      maxLength={10_000}
      value={reason.text}
      onChange={reason.set}
      onBlur={onLeave}
      onKeyDown={({ key }) => key === "Escape" && onLeave()}
    />
  );
}
