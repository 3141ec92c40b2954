import { setTimeout as delay } from "node:timers/promises";
import { ApiError } from "../../src/core/client.ts";

/** Lets the user attend to things until `attend` says that the story is over. It tries again while the server is down. */
export async function playUntil(attend: () => Promise<boolean>) {
  const isOver = () =>
    attend().catch((error) => {
      if (error instanceof ApiError && error.status < 500) throw error;
    });
  while (!(await isOver())) await delay(20);
}
