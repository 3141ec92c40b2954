import type { Platform } from "../../platform/platform.ts";
import { defineTopic } from "../../queue/bus.ts";

/** The bus can miss a message, so whoever waits for room also looks again this often. */
export const LOOK_AGAIN_MS = 5000;

/**
 * A conversation waits for room under this root grant, or no longer does. Its call is far larger than a job's, so it
 * would never fit while jobs took up each bit of room as it came free, and the user could not be heard.
 */
export const conversationWaits = defineTopic<{ root_id: string; holder_id: string; waits: boolean }>(
  "conversation-waits",
);

export interface RightOfWay {
  /** Whether a job must start no call now. */
  isTaken(): boolean;
  close(): void;
}

export function watchRightOfWay({ bus, clock }: Platform, rootId: string, onFreed: () => void): RightOfWay {
  // A conversation says so again at every look, so one whose process has died is soon forgotten.
  const heardAt = new Map<string, number>();
  return {
    isTaken: () => heardAt.size > 0 && Math.max(...heardAt.values()) > clock.now() - 2 * LOOK_AGAIN_MS,
    close: bus.subscribe(conversationWaits, ({ root_id, holder_id, waits }) => {
      if (root_id !== rootId) return;
      if (waits) heardAt.set(holder_id, clock.now());
      else if (heardAt.delete(holder_id)) onFreed();
    }),
  };
}
