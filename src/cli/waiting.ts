import { setTimeout as delay } from "node:timers/promises";
import { note } from "./terminal.ts";

const RETRY_MS = 250;

const told = new Set<string>();

/** The pause between two tries for something that another process has. It says once what it waits for. */
export async function pauseFor(what: string): Promise<void> {
  if (!told.has(what)) note(`Waiting for ${what}.`);
  told.add(what);
  await delay(RETRY_MS);
}
