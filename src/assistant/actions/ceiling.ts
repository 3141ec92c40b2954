import { newId } from "../../core/ids.ts";
import type { Budget } from "../../core/schemas.ts";
import type { Amount } from "../../models/index.ts";
import type { Tx } from "../../storage/store.ts";
import type { Locked } from "../log/log.ts";
import { controlOf, familyIds, findRows } from "../log/queries.ts";
import type { Services } from "../services.ts";

/** The step that reached the ceiling stays due, and is taken again once the user has raised it. */
export async function pauseAtCeiling(
  services: Services,
  conversation: Locked,
  reason: string,
  need?: Amount,
): Promise<void> {
  await conversation.append({ type: "budget_exhausted" });
  await askForBudget(services, conversation, reason, need);
}

/** Asks the user at the top of the family for more budget, unless they have been asked already. */
export async function askForBudget(
  { log }: Services,
  conversation: Locked,
  reason: string,
  need?: Amount,
): Promise<void> {
  const { tx, id, control } = conversation;
  const root = await log.lock(tx, control.lineage?.root_id ?? id);
  const { last_budget, consents } = root.control;
  if (last_budget === null || consents.some(({ kind }) => kind === "budget")) return;
  const budget = need ? atLeast(last_budget, need) : last_budget;
  await root.append({ type: "consent_requested", consent: { kind: "budget", id: newId("consent"), budget, reason } });
}

/** Proposing less than one call needs would only lead to the same request again. */
function atLeast({ usd, tokens, calls }: Budget, need: Amount): Budget {
  return {
    usd: usd && (usd >= need.usd ? usd : Math.ceil(need.usd * 100) / 100),
    tokens: tokens && (tokens >= need.tokens ? tokens : Math.ceil(need.tokens / 1000) * 1000),
    calls,
  };
}

/**
 * Closes the request for more budget in this conversation's family, once no job or sub-agent waits for it. If the
 * assistant's own step is short too, that step asks again.
 */
export async function dropNeedlessRequest({ jobs, log }: Services, tx: Tx, id: string): Promise<void> {
  const member = await log.tryLock(tx, id);
  if (!member) return;
  const root = await log.lock(tx, member.control.lineage?.root_id ?? id);
  const { consents, grant_id } = root.control;
  const request = consents.find(({ kind }) => kind === "budget");
  if (!request || grant_id === null || (await jobs.waitingFor(tx, grant_id)).length > 0) return;
  const family = await findRows(tx, await familyIds(tx, root.id));
  if (family.some((row) => controlOf(row).out_of_budget)) return;
  await root.append({ type: "consent_withdrawn", consent_id: request.id });
}
