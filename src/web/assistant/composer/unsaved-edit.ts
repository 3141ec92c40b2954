import { z } from "zod";
import { parseJson } from "../../../core/json.ts";
import { toast } from "../../ui/toast.tsx";
import { returnToDraft } from "./drafts.ts";

const UnsavedEdit = z.object({ message_id: z.string(), content: z.string() });
export type UnsavedEdit = z.infer<typeof UnsavedEdit>;

const keyOf = (conversationId: string): string => `whetstone.edit.${conversationId}`;

/** What has been typed over a queued message and not yet saved. It outlasts a reload. */
export const unsavedEditOf = (conversationId: string): UnsavedEdit | undefined =>
  UnsavedEdit.safeParse(parseJson(sessionStorage.getItem(keyOf(conversationId)) ?? "")).data;

export const keepEdit = (conversationId: string, edit: UnsavedEdit): void =>
  sessionStorage.setItem(keyOf(conversationId), JSON.stringify(edit));

export const forgetEdit = (conversationId: string): void => sessionStorage.removeItem(keyOf(conversationId));

/** For an edit that can no longer be saved. */
export function moveEditToComposer(conversationId: string, messageId: string): void {
  const edit = unsavedEditOf(conversationId);
  if (edit?.message_id !== messageId) return;
  forgetEdit(conversationId);
  if (edit.content.trim() === "") return;
  returnToDraft(conversationId, edit.content);
  toast("Your edit was not saved to the queued message. It is in the composer.");
}
