import { type Control, isWorking, statusOf } from "../../core/conversation/control.ts";
import { messagesMissed } from "../../queue/bus.ts";
import type { Tx } from "../../storage/store.ts";
import type { Locked } from "../log/log.ts";
import { conversationChanged, conversationDeleted } from "../log/news.ts";
import { findRow } from "../log/queries.ts";
import type { Services } from "../services.ts";

/** The conversation has moved on, and what a step was about to write no longer applies. */
export class Superseded extends Error {
  override readonly name = "Superseded";
}

/** The right to run a conversation. It is lost when anyone raises the epoch: Stop, Send now, or a new holder. */
export interface Hold {
  id: string;
  epoch: number;
  /** Aborts as soon as the hold is known to be lost. */
  lost: AbortSignal;
  /** Locks the conversation in `tx`. Throws `Superseded` if the hold is lost. */
  confirm(tx: Tx): Promise<Locked>;
  /** Stops watching. Call it in a `finally`. */
  close(): void;
  release(lease: "free" | "handed_back"): Promise<void>;
}

export async function takeHold(services: Services, id: string): Promise<Hold | undefined> {
  const { platform, log, models } = services;
  const { store, bus } = platform;
  const lost = new AbortController();
  const lose = (): void => lost.abort(new Superseded());
  let epoch = Number.POSITIVE_INFINITY;
  // A look that fails is made up for by the next commit, which checks the epoch itself.
  const look = (): unknown =>
    findRow(store.db, id).then(
      (row) => (!row || row.epoch > epoch) && lose(),
      () => {},
    );
  const subscriptions = [
    bus.subscribe(conversationChanged, (news) => news.id === id && news.epoch > epoch && lose()),
    bus.subscribe(conversationDeleted, (news) => news.id === id && lose()),
    bus.subscribe(messagesMissed, look),
  ];
  function close(): void {
    for (const unsubscribe of subscriptions) unsubscribe();
  }

  async function take(tx: Tx): Promise<number | undefined> {
    const conversation = await log.tryLock(tx, id);
    if (!conversation) return undefined;
    conversation.byHolder = true;
    const { lease, control } = conversation;
    await conversation.fence("held");
    if (lease !== "free") await models.spending.takeOver(tx, id);
    if (wasCutOff(lease, control)) await conversation.append({ type: "run_recovered", crashed: lease === "held" });
    return conversation.epoch;
  }

  const taken = await store.write(take).catch((error: unknown) => {
    close();
    throw error;
  });
  if (taken === undefined) return void close();
  epoch = taken;

  return {
    id,
    epoch,
    lost: lost.signal,
    close,
    async confirm(tx) {
      const conversation = await log.tryLock(tx, id);
      if (conversation?.epoch !== epoch) throw new Superseded();
      conversation.byHolder = true;
      return conversation;
    },
    async release(lease) {
      await store.write((tx) =>
        tx.updateTable("conversations").set({ lease }).where("id", "=", id).where("epoch", "=", epoch).execute(),
      );
    },
  };
}

const wasCutOff = (lease: Locked["lease"], control: Control): boolean =>
  control.attempt !== null ||
  (lease === "held" && isWorking(statusOf(control))) ||
  (lease === "handed_back" && control.open_calls.length > 0);
