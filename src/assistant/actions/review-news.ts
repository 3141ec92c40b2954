import { newId } from "../../core/ids.ts";
import type { ReviewQueue } from "../../core/reviews/queues.ts";
import type { Tx } from "../../storage/store.ts";
import type { Services } from "../services.ts";
import { livingHeir, resumeAfterStop } from "./job-news.ts";

/** Wakes the conversation that asked for a review queue. It is told the overall figures, and nothing of any item. */
export async function reviewDone(
  services: Services,
  tx: Tx,
  conversationId: string,
  { id, title, result }: ReviewQueue,
): Promise<void> {
  const reader = await livingHeir(services, tx, conversationId);
  if (!reader || !result) return;
  await reader.append({
    type: "message_queued",
    message: { kind: "review", id: newId("msg"), content: result.note, queue: { id, title } },
  });
  await resumeAfterStop(reader);
}
