import { ApiError, createClient, type InputOf, type OperationName, requestFor } from "../../core/client.ts";
import { fieldLabel } from "../../core/field-labels.ts";
import { describeProblems } from "../../core/validation.ts";
import { createStore } from "../ui/store.ts";

export const signedOut = createStore(false);

export const api = createClient(
  async (path, init) => {
    const response = await fetch(path, init).catch((error: unknown) => {
      if (init.signal?.aborted) throw error;
      throw new ApiError(0, "unreachable", "Whetstone's server can't be reached. Check that it is still running.");
    });
    if (response.status === 401) signedOut.set(true);
    return response;
  },
  (fields) => describeProblems(fields, fieldLabel),
);

const save = (href: string, filename = ""): void =>
  Object.assign(document.createElement("a"), { href, download: filename }).click();

/** Lets the browser save a file as it streams in, for a menu's item or a button. */
export const download = <N extends OperationName>(name: N, input: InputOf<N>): void =>
  save(requestFor(name, input).path);

/** For a download whose input goes in a request's body, which no link can send. The file is saved once it is whole. */
export async function downloadPosted<N extends OperationName>(name: N, input: InputOf<N>): Promise<void> {
  const response = await api.open(name, input);
  const [, filename = ""] = /filename\*=UTF-8''(.+)/.exec(response.headers.get("content-disposition") ?? "") ?? [];
  const url = URL.createObjectURL(await response.blob());
  save(url, decodeURIComponent(filename));
  URL.revokeObjectURL(url);
}
