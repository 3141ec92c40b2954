import { addDelta, type Delta, type Draft, deltasSince, emptyDraft } from "../../core/conversation/draft.ts";
import type { Delta as ModelDelta } from "../../models/index.ts";
import { type Bus, createLocalBus, defineTopic } from "../../queue/bus.ts";
import { conversationChanged, conversationDeleted } from "../log/news.ts";

const draftGrew = defineTopic<Delta>("draft-grew");
/** A process has missed the start of this conversation's draft, and asks its writer for all of it. */
const draftWanted = defineTopic<string>("draft-wanted");

export type Drafts = ReturnType<typeof createDrafts>;

/** The replies in flight, as far as they have streamed. Every process keeps all of them, and none is stored. */
export function createDrafts(bus: Bus) {
  const drafts = new Map<string, Draft>();
  const writtenHere = new Set<string>();
  const asked = new Set<string>();
  // By conversation, so that a token costs the same however many streams are open.
  const growth = createLocalBus();

  function forget(id: string): void {
    drafts.delete(id);
    asked.delete(id);
  }

  function ask(id: string): void {
    asked.add(id);
    bus.publish(draftWanted, id);
  }

  bus.subscribe(draftGrew, (delta) => {
    const id = delta.conversation_id;
    const known = drafts.get(id);
    if (known && known.attempt > delta.attempt) return;
    const draft = known?.attempt === delta.attempt ? known : emptyDraft(delta.attempt);
    drafts.set(id, addDelta(draft, delta));
    growth.publish(defineTopic(id), null);
    if (delta.offset <= draft[delta.kind].length) asked.delete(id);
    else if (!asked.has(id)) ask(id);
  });
  bus.subscribe(draftWanted, (id) => {
    const draft = writtenHere.has(id) && drafts.get(id);
    if (draft) for (const delta of deltasSince(id, draft, null)) bus.publish(draftGrew, delta);
  });
  bus.subscribe(conversationChanged, ({ id, attempt }) => attempt === null && forget(id));
  bus.subscribe(conversationDeleted, ({ id }) => forget(id));

  return {
    get: (id: string): Draft | undefined => drafts.get(id),
    ask,
    /** Returns the function that unsubscribes. */
    onGrowth: (id: string, listener: () => void): (() => void) => growth.subscribe(defineTopic(id), listener),

    /** Publishes what streams of one attempt, until it is closed. */
    open(conversation_id: string, attempt: number) {
      const offsets = { text: 0, reasoning: 0 };
      writtenHere.add(conversation_id);
      return {
        add({ type: kind, text }: ModelDelta): void {
          bus.publish(draftGrew, { conversation_id, attempt, kind, offset: offsets[kind], text });
          offsets[kind] += text.length;
        },
        close: (): void => void writtenHere.delete(conversation_id),
      };
    },
  };
}
