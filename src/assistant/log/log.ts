import { advance } from "../../core/conversation/advance.ts";
import { type Control, initialControl, isWorking, statusOf } from "../../core/conversation/control.ts";
import type { ConversationEvent, EventBody } from "../../core/conversation/events.ts";
import { EVENT_VERSION, storedControl } from "../../core/conversation/versions.ts";
import { notFound } from "../../core/errors.ts";
import type { Platform } from "../../platform/platform.ts";
import { toJson } from "../../storage/json.ts";
import { afterCommit, type Tx } from "../../storage/store.ts";
import type { DebugLog } from "./debug-log.ts";
import { conversationChanged } from "./news.ts";
import { type ConversationRow, controlOf } from "./queries.ts";

type Opening = Omit<Extract<EventBody, { type: "conversation_started" }>, "type"> & Pick<ConversationRow, "person_id">;

/** A conversation whose row a transaction has locked. */
export interface Locked {
  readonly id: string;
  readonly personId: string | null;
  readonly tx: Tx;
  /** Current: `append` advances it. */
  readonly control: Control;
  readonly epoch: number;
  readonly lease: ConversationRow["lease"];
  /** Set by the engine, which needs no waking for what it appends itself. */
  byHolder: boolean;
  append(...events: EventBody[]): Promise<void>;
  /** Raises the epoch, so that whatever step is under way is aborted and can write nothing more. */
  fence(lease: ConversationRow["lease"]): Promise<void>;
}

export type Log = ReturnType<typeof createLog>;

/** The only writer of conversations. An event and the row that sums it up always commit together. */
export function createLog({ bus, clock, queue }: Platform, debug: DebugLog) {
  // One transaction may reach a conversation twice, as when its own tool call pauses a job.
  const lockedIn = new WeakMap<Tx, Map<string, Locked>>();

  function adopt(tx: Tx, row: ConversationRow): Locked {
    const { id, parent_id, epoch, lease } = row;
    const control = controlOf(row);
    const update = tx.updateTable("conversations").where("id", "=", id);
    let fenced = false;

    const conversation = {
      id,
      personId: row.person_id,
      tx,
      control,
      epoch,
      lease,
      byHolder: false,

      async append(...bodies: EventBody[]): Promise<void> {
        if (bodies.length === 0) return;
        const rows = bodies.map((body) => {
          const event: ConversationEvent = { ...body, seq: control.seq + 1, at: clock.now(), version: EVENT_VERSION };
          const before = { ...control };
          advance(control, event);
          debug.note(conversation, event, before);
          return { conversation_id: id, seq: event.seq, type: event.type, event: toJson(event) };
        });
        await tx.insertInto("conversation_events").values(rows).execute();
        await update
          .set({ control: toJson(storedControl(control)), state: statusOf(control), updated_at: control.at })
          .execute();
      },

      async fence(next: ConversationRow["lease"]): Promise<void> {
        fenced = true;
        conversation.lease = next;
        await update.set({ epoch: ++conversation.epoch, lease: next }).execute();
      },
    };

    const seq = control.seq;
    afterCommit(tx, () => {
      if (control.seq === seq && !fenced) return;
      bus.publish(conversationChanged, { id, parent_id, epoch: conversation.epoch, attempt: control.attempt });
      const due = isWorking(statusOf(control)) || conversation.lease === "handed_back";
      if (due && !conversation.byHolder) queue.enqueue("conversation", id);
    });
    lockedIn.set(tx, (lockedIn.get(tx) ?? new Map<string, Locked>()).set(id, conversation));
    return conversation;
  }

  async function tryLock(tx: Tx, id: string): Promise<Locked | undefined> {
    const known = lockedIn.get(tx)?.get(id);
    if (known) return known;
    const row = await tx
      .updateTable("conversations")
      .set((eb) => ({ epoch: eb.ref("epoch") }))
      .where("id", "=", id)
      .returningAll()
      .executeTakeFirst();
    return row && adopt(tx, row);
  }

  async function lock(tx: Tx, id: string): Promise<Locked> {
    const conversation = await tryLock(tx, id);
    if (!conversation) throw notFound("conversation", id);
    return conversation;
  }

  return {
    lock,
    tryLock,

    /** An id that is taken gives the conversation that has it, so that a client may repeat itself. */
    async create(tx: Tx, id: string, { person_id, ...opening }: Opening, position = 0): Promise<Locked> {
      const now = clock.now();
      const row = await tx
        .insertInto("conversations")
        .values({
          id,
          parent_id: opening.lineage?.parent_id ?? null,
          person_id,
          position,
          state: "idle",
          control: toJson(storedControl(initialControl())),
          epoch: 0,
          lease: "free",
          created_at: now,
          updated_at: now,
        })
        .onConflict((conflict) => conflict.column("id").doNothing())
        .returningAll()
        .executeTakeFirst();
      if (!row) return lock(tx, id);
      const conversation = adopt(tx, row);
      await conversation.append({ type: "conversation_started", ...opening });
      return conversation;
    },
  };
}
