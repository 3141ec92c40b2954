import { z } from "zod";
import type { Conversation } from "../../core/conversation/summary.ts";
import { Id } from "../../core/ids.ts";
import type { Tx } from "../../storage/store.ts";
import { stop } from "../actions/endings.ts";
import type { Locked } from "../log/log.ts";
import { familyIds } from "../log/queries.ts";
import type { Services } from "../services.ts";

export const ById = z.object({ id: Id.describe("The conversation's id.") });

export const pause_jobs = z
  .boolean()
  .default(false)
  .describe("Also pause the jobs that it and its sub-agents started or resumed. Otherwise they go on.");

/** Stops a conversation with its sub-agents, and pauses their jobs if asked to. */
export async function stopFamily(services: Services, tx: Tx, id: string, pause: boolean): Promise<Locked> {
  async function pauseJobs(): Promise<void> {
    if (pause) await services.jobs.pauseOfConversations(tx, await familyIds(tx, id));
  }
  // Jobs are locked before conversations, here as when one ends.
  await pauseJobs();
  const conversation = await services.log.lock(tx, id);
  await stop(services, conversation);
  // On Postgres a call may have started another while Stop waited for its conversation.
  await pauseJobs();
  return conversation;
}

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
