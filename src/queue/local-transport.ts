import { setImmediate as nextTurn } from "node:timers/promises";
import type { Transport } from "./create-queue.ts";
import type { WorkKind } from "./queue.ts";

/** Hands work to this process, which owns its database. It lives in memory, and recovery refills it. */
export const localTransport: Transport = (run) => {
  const running = new Map<string, Promise<void>>();
  const wanted = new Set<string>();

  async function drain(key: string, kind: WorkKind, id: string): Promise<void> {
    while (wanted.has(key)) {
      await nextTurn();
      wanted.delete(key);
      await run(kind, id);
    }
    running.delete(key);
  }

  return {
    shared: false,
    send(kind, id) {
      const key = `${kind}/${id}`;
      wanted.add(key);
      if (!running.has(key)) running.set(key, drain(key, kind, id));
    },
    runningIds: async (kind) =>
      [...running.keys()].filter((key) => key.startsWith(`${kind}/`)).map((key) => key.slice(kind.length + 1)),
    start() {},
    close: async () => void (await Promise.all(running.values())),
  };
};
