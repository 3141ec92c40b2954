import { z } from "zod";
import { type Attachment, MAX_MESSAGE_CHARS } from "../../../core/conversation/messages.ts";
import { messageOf } from "../../../core/errors.ts";
import { newId } from "../../../core/ids.ts";
import { api } from "../../api/client.ts";
import { createStore, useStore } from "../../ui/store.ts";

const STORAGE_KEY = "whetstone.drafts";

/** The key of the draft whose conversation has yet to start. */
export const NEW = "new";

const DraftFile = z.object({
  key: z.string(),
  name: z.string(),
  /** While it has neither of these, it is on its way. */
  upload_id: z.string().optional(),
  error: z.string().optional(),
});
export type DraftFile = z.infer<typeof DraftFile>;

const Drafts = z.record(z.string(), z.object({ text: z.string(), files: z.array(DraftFile) }));
export type Draft = z.infer<typeof Drafts>[string];

const EMPTY: Draft = { text: "", files: [] };

export const isUploading = (file: DraftFile): boolean => file.upload_id === undefined && file.error === undefined;

function restored(): Record<string, Draft> {
  const stored = Drafts.catch({}).parse(JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "{}"));
  for (const file of Object.values(stored).flatMap(({ files }) => files.filter(isUploading))) {
    file.error = "The page was reloaded during the upload. Attach the file again.";
  }
  return stored;
}

/** What is typed and attached but not yet sent, by conversation. It outlasts a reload. */
const drafts = createStore(restored());
drafts.subscribe(() => {
  // A pasted file could fill the storage, and can't be sent anyway.
  const sendable = Object.entries(drafts.get()).filter(([, { text }]) => text.length <= MAX_MESSAGE_CHARS);
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify(Object.fromEntries(sendable)));
});

export const useDraft = (id: string): Draft => useStore(drafts)[id] ?? EMPTY;

export function changeDraft(id: string, change: (draft: Draft) => Partial<Draft>): void {
  const { [id]: before = EMPTY, ...others } = drafts.get();
  const after = { ...before, ...change(before) };
  drafts.set(after.text || after.files.length > 0 ? { ...others, [id]: after } : others);
}

export const clearDraft = (id: string): void => changeDraft(id, () => EMPTY);

const prepend = (id: string, first: Draft): void =>
  changeDraft(id, ({ text, files }) => ({
    text: [first.text, text].filter(Boolean).join("\n\n"),
    files: [...first.files, ...files],
  }));

export function moveDraft(from: string, to: string): void {
  prepend(to, drafts.get()[from] ?? EMPTY);
  clearDraft(from);
}

/** Puts a message back into the composer, ahead of what is there. */
export const returnToDraft = (id: string, text: string, attachments: Attachment[] = []): void =>
  prepend(id, { text, files: attachments.map((file) => ({ ...file, key: newId("file") })) });

export function attach(id: string, chosen: Iterable<File>): void {
  for (const file of chosen) {
    const key = newId("file");
    changeDraft(id, ({ files }) => ({ files: [...files, { key, name: file.name }] }));
    api.call("upload_file", { name: file.name }, { file }).then(
      (upload) => settle(key, { upload_id: upload.id }),
      (error: unknown) => settle(key, { error: messageOf(error) }),
    );
  }
}

/** The file may have moved to another draft since its upload began. */
function settle(key: string, outcome: Partial<DraftFile>): void {
  for (const id of Object.keys(drafts.get())) {
    changeDraft(id, ({ files }) => ({
      files: files.map((file) => (file.key === key ? { ...file, ...outcome } : file)),
    }));
  }
}
