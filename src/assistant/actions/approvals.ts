import type { EventBody } from "../../core/conversation/events.ts";
import { conflict, invalid } from "../../core/errors.ts";
import type { PersonRef } from "../../core/schemas.ts";
import type { Locked } from "../log/log.ts";
import type { Services } from "../services.ts";

export const declined = (call_id: string, message: string): EventBody => ({
  type: "call_finished",
  call_id,
  result: { status: "declined", message },
});

export const declinedByUser = (callId: string): EventBody =>
  declined(callId, "The user declined this call. Don't repeat it.");

/** The first answer wins. An approved call that spends gets a grant of the size that the user was shown. */
export async function decide(
  { models }: Services,
  conversation: Locked,
  batchId: string,
  decisions: Record<string, boolean>,
  person: PersonRef | undefined,
): Promise<void> {
  const { approval } = conversation.control;
  if (approval?.batch_id !== batchId)
    throw conflict("This approval is no longer open: it has been decided or stopped.");
  const ids = approval.calls.map(({ call_id }) => call_id);
  if (Object.keys(decisions).length !== ids.length || !ids.every((id) => Object.hasOwn(decisions, id))) {
    throw invalid(`Give true or false for each of these calls, and for no other: ${ids.join(", ")}.`);
  }

  const approved = [];
  for (const { call_id, proposal } of approval.calls.filter((call) => decisions[call.call_id])) {
    const grant_id = proposal.spend && (await models.grants.create(conversation.tx, proposal.spend.budget));
    approved.push({ call_id, grant_id });
  }
  await conversation.append(
    { type: "approval_decided", approved, person },
    ...ids.filter((id) => !decisions[id]).map(declinedByUser),
  );
}
