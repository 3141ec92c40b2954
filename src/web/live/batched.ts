const BATCH_MS = 30;

/** Calls `publish` once for a burst of calls, so that the page is not drawn anew for every token. */
export function batched(publish: () => void): () => void {
  let due = false;
  return () => {
    if (due) return;
    due = true;
    setTimeout(() => {
      due = false;
      publish();
    }, BATCH_MS);
  };
}
