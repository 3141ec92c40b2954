import { z } from "zod";
import type { Conversation } from "../../core/conversation/summary.ts";
import { Id } from "../../core/ids.ts";
import type { Tx } from "../../storage/store.ts";
import type { Locked } from "../log/log.ts";
import type { Services } from "../services.ts";

export const ById = z.object({ id: Id.describe("The conversation's id.") });

/** Acts on a conversation, and answers with its summary as it then is. */
export async function change(
  { log, summaries }: Services,
  tx: Tx,
  id: string,
  act: (conversation: Locked) => Promise<void>,
): Promise<Conversation> {
  await act(await log.lock(tx, id));
  return summaries.one(tx, id);
}
