/** `npx`, `npm run` and `timeout` pass on a signal that this process has had already, so one Ctrl-C may arrive twice. */
const ECHO_MS = 500;

function hear(listener: () => void): () => void {
  process.on("SIGINT", listener).on("SIGTERM", listener);
  return () => void process.off("SIGINT", listener).off("SIGTERM", listener);
}

/** Calls `stop` on the first Ctrl-C or SIGTERM. A second one ends the process at once, which loses nothing either. */
export function onStop(stop: () => void): () => void {
  const forget = hear(() => {
    const stopIgnoring = hear(() => {});
    setTimeout(stopIgnoring, ECHO_MS).unref();
    forget();
    stop();
  });
  return forget;
}

export const untilStopped = (): Promise<void> => new Promise((resolve) => void onStop(resolve));
