import { type ComponentProps, type ReactNode, useState } from "react";
import type { Rating } from "../../core/workspace/items.ts";
import { TextField } from "../ui/fields.tsx";

export interface Reason {
  text: string;
  set(text: string): void;
}

/**
 * The reason for an item's rating. What is stored may first be an old copy from the cache, so the text follows it until
 * it is touched. What was typed for one item is kept while another is shown.
 */
export function useReason(itemId: string, stored: Rating | undefined): Reason {
  const [typed, setTyped] = useState<Record<string, string>>({});
  return { text: typed[itemId] ?? stored?.note ?? "", set: (text) => setTyped({ ...typed, [itemId]: text }) };
}

interface ReasonFieldProps extends Pick<ComponentProps<typeof TextField>, "className" | "placeholder" | "hint"> {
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
      maxLength={10_000}
      value={reason.text}
      onChange={reason.set}
      onBlur={onLeave}
      onKeyDown={({ key }) => key === "Escape" && onLeave()}
    />
  );
}
