import { ApiError, createClient, type InputOf, type OperationName, requestFor } from "../../core/client.ts";
import { fieldLabel } from "../../core/field-labels.ts";
import { createStore } from "../ui/store.ts";

export const signedOut = createStore(false);

export const api = createClient(async (path, init) => {
  const response = await fetch(path, init).catch((error: unknown) => {
    if (init.signal?.aborted) throw error;
    throw new ApiError(0, "unreachable", "Whetstone's server can't be reached. Check that it is still running.");
  });
  if (response.status === 401) signedOut.set(true);
  return response;
}, fieldLabel);

/** The address of a download, for a link. */
const urlOf = <N extends OperationName>(name: N, input: InputOf<N>): string => requestFor(name, input).path;

/** Lets the browser save a file as it streams in, for a menu's item or a button. */
export function download<N extends OperationName>(name: N, input: InputOf<N>): void {
  Object.assign(document.createElement("a"), { href: urlOf(name, input), download: "" }).click();
}
