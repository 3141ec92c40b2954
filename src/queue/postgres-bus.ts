import { randomUUID } from "node:crypto";
import { type Bus, createLocalBus, defineTopic, messagesMissed } from "./bus.ts";
import type { Session } from "./postgres-session.ts";

/** Postgres limits a notification to 8,000 bytes. */
const PIECE_LENGTH = 7900;

type Letter = [topic: string, message: unknown];

/** Delivers within this process at once, and to the others in batches through `notify`. */
export function createPostgresBus(session: Session): Bus & { flushed(): Promise<void> } {
  const local = createLocalBus();
  const self = randomUUID();
  const outbox: Letter[] = [];
  let flushing: Promise<void> | undefined;
  let pieces: string[] = [];

  async function flush(): Promise<void> {
    while (outbox.length > 0) {
      const text = Buffer.from(JSON.stringify(outbox.splice(0))).toString("base64");
      const count = Math.ceil(text.length / PIECE_LENGTH);
      const piece = (index: number): string => text.slice(index * PIECE_LENGTH, (index + 1) * PIECE_LENGTH);
      // On a failure the session reconnects, and the others are told then.
      await session
        .notify(Array.from({ length: count }, (_, i) => `${self} ${i} ${count} ${piece(i)}`))
        .catch(() => {});
    }
    flushing = undefined;
  }

  const publish: Bus["publish"] = (topic, message) => {
    outbox.push([topic.name, message]);
    flushing ??= Promise.resolve().then(flush);
    local.publish(topic, message);
  };

  session.onNotification((payload) => {
    const [sender, index, count, piece = ""] = payload.split(" ");
    if (sender === self) return;
    // A lost connection may have cut the last batch short.
    if (index === "0") pieces = [];
    if (pieces.push(piece) !== Number(count)) return;
    const letters: Letter[] = JSON.parse(Buffer.from(pieces.splice(0).join(""), "base64").toString());
    for (const [name, message] of letters) local.publish(defineTopic(name), message);
  });
  session.onReconnect(() => publish(messagesMissed, null));
  session.onPeerLost(() => local.publish(messagesMissed, null));

  return { publish, subscribe: local.subscribe, flushed: async () => flushing };
}
