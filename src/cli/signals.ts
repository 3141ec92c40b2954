/** Calls `stop` on the first Ctrl-C or SIGTERM. A second one ends the process at once, which loses nothing either. */
export function onStop(stop: () => void): () => void {
  const forget = (): void => void process.off("SIGINT", heard).off("SIGTERM", heard);
  const heard = (): void => {
    forget();
    stop();
  };
  process.on("SIGINT", heard).on("SIGTERM", heard);
  return forget;
}

export const untilStopped = (): Promise<void> => new Promise((resolve) => void onStop(resolve));
