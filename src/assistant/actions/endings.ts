import type { CallResult } from "../../core/conversation/calls.ts";
import { hasEnded, type OpenCall } from "../../core/conversation/control.ts";
import type { Failure } from "../../core/conversation/events.ts";
import { type Ending, isSpoken } from "../../core/conversation/messages.ts";
import { conflict } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import { afterCommit } from "../../storage/store.ts";
import type { Locked } from "../log/log.ts";
import { conversationDeleted } from "../log/news.ts";
import { childRows, familyIds, textsWritten } from "../log/queries.ts";
import type { Services } from "../services.ts";
import { dropNeedlessRequest } from "./ceiling.ts";

/** Ends whatever is in flight, in any process: a draft is kept as far as it came, and every open call gets its result. */
export async function breakOff({ drafts }: Services, conversation: Locked, why: string): Promise<void> {
  const { id, control } = conversation;
  if (conversation.lease === "held" && !conversation.byHolder) await conversation.fence("handed_back");
  const draft = drafts.get(id);
  if (draft?.attempt === control.attempt && (draft.text || draft.reasoning)) {
    await conversation.append({ type: "reply_cut", text: draft.text, reasoning: draft.reasoning });
  }
  await cancelCalls(conversation, why);
}

async function cancelCalls(conversation: Locked, why: string): Promise<void> {
  const { control } = conversation;
  const resultOf = ({ started }: OpenCall): CallResult => ({
    status: "cancelled",
    message: started ? `${why} The call had begun, and may have had its effect.` : why,
  });
  await conversation.append(
    ...control.open_calls.map((call) => ({ type: "call_finished" as const, call_id: call.id, result: resultOf(call) })),
  );
}

/** Stop. Jobs go on, under the grants that they have. One that waits for more budget has now been refused it. */
export async function stop(services: Services, conversation: Locked): Promise<void> {
  const { control } = conversation;
  if (control.lineage) return endSubagent(services, conversation, "stopped", "The user stopped it.");
  if (control.grant_id !== null) await services.jobs.leavePaused(conversation.tx, control.grant_id);
  if (control.halted === "stopped" && !control.auto && control.consents.length === 0) return;
  await breakOff(services, conversation, "The user stopped the turn.");
  const subagent_ids = await stopChildren(services, conversation);
  if (control.auto) await conversation.append({ type: "auto_changed", enabled: false, by: "user" });
  await conversation.append({ type: "turn_stopped", subagent_ids });
}

/** Gives up the turn. A sub-agent has no user to retry it, and ends. */
export async function giveUp(
  services: Services,
  conversation: Locked,
  failure: Failure | "time_limit",
  why: string,
): Promise<void> {
  if (conversation.control.lineage || failure === "time_limit") {
    const status = failure === "time_limit" || failure === "round_limit" ? "timeout" : "failed";
    return endSubagent(services, conversation, status, why);
  }
  // The draft is dropped, since Retry asks for this reply again.
  await cancelCalls(conversation, why);
  await conversation.append({ type: "turn_failed", failure, message: why });
}

/** The ending and the report commit together, so there is exactly one of each. */
export async function endSubagent(
  services: Services,
  child: Locked,
  status: Ending,
  reason: string | null,
): Promise<void> {
  const { tx, id, control } = child;
  if (!control.lineage || control.ended) return;
  await close(services, child, status, reason);
  const { parent_id, name, agent_type } = control.lineage;
  const words = await closingWords(child);
  const { own: _own, subagents: _subagents, jobs: _jobs, ...spent } = (await services.summaries.one(tx, id)).spent;
  const unread = control.inbox.filter(isSpoken).map((message) => `It never read this message:\n\n${message.content}`);
  const account = [reason, ...unread, words && `Its last words:\n\n${words}`];
  const content = reason === null ? words : account.join("\n\n").trim();
  const parent = await services.log.lock(tx, parent_id);
  await parent.append({
    type: "message_queued",
    message: { kind: "report", id: newId("msg"), content, subagent: { id, name, agent_type, status, spent } },
  });
  await dropNeedlessRequest(services, tx, parent_id);
}

/**
 * A message that reaches a sub-agent as it writes its report makes it reply again, perhaps with only "All done". So every
 * reply that could have been its report is part of it. The newest comes first, since a long report is cut at its end.
 */
async function closingWords({ tx, id }: Locked): Promise<string> {
  const [latest, ...earlier] = await textsWritten(tx, id);
  const reports = earlier.filter(({ final }) => final).map(({ text }) => `Earlier it wrote:\n\n${text}`);
  return [latest?.text ?? "", ...reports].join("\n\n");
}

async function close(services: Services, child: Locked, status: Ending, reason: string | null): Promise<void> {
  const { tx, control } = child;
  await breakOff(services, child, reason ?? "The sub-agent ended.");
  await stopChildren(services, child);
  await child.append({ type: "subagent_ended", status, reason });
  if (!control.lineage) return;
  // News of its jobs and review queues that it will never read passes to its parent.
  for (const message of control.inbox.filter(({ kind }) => kind === "job" || kind === "review")) {
    await child.append({ type: "message_withdrawn", message_id: message.id });
    await (await services.log.lock(tx, control.lineage.parent_id)).append({ type: "message_queued", message });
  }
}

/** Their parent is going to rest, so they send no report. Returns the ids of those that were live. */
async function stopChildren(services: Services, { tx, id }: Locked): Promise<string[]> {
  const stopped: string[] = [];
  for (const row of await childRows(tx, id)) {
    const child = hasEnded(row.state) ? undefined : await services.log.lock(tx, row.id);
    if (!child || child.control.ended) continue;
    await close(services, child, "stopped", "Its parent was stopped.");
    stopped.push(child.id);
  }
  return stopped;
}

/** Deletes a conversation with its sub-agents. What they made, their jobs and the record of their spend stay. */
export async function remove({ models, platform }: Services, { tx, id, control }: Locked): Promise<void> {
  if (control.lineage) throw conflict("A sub-agent is deleted with its parent. Stop it instead.");
  const ids = await familyIds(tx, id);
  for (const holder of ids) await models.spending.takeOver(tx, holder);
  await tx.deleteFrom("conversations").where("id", "=", id).execute();
  afterCommit(tx, () => {
    for (const gone of ids) platform.bus.publish(conversationDeleted, { id: gone });
  });
}
