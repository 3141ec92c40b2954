import { setTimeout as delay } from "node:timers/promises";
import { timed } from "./samples.ts";

const PAUSE_MS = 10;

export type Requests = Record<string, () => Promise<unknown>>;

/** Makes the requests by turns until `work` ends. Returns each one's times in milliseconds. */
export async function readDuring(work: Promise<unknown>, requests: Requests): Promise<Map<string, number[]>> {
  const times = new Map<string, number[]>(Object.keys(requests).map((name) => [name, []]));
  let isOver = false;
  async function read(): Promise<void> {
    while (!isOver) {
      for (const [name, request] of Object.entries(requests)) {
        times.get(name)?.push(await timed(request));
        await delay(PAUSE_MS);
      }
    }
  }
  const ending = work.finally(() => {
    isOver = true;
  });
  await Promise.all([ending, read()]);
  return times;
}
