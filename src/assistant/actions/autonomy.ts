import type { Control } from "../../core/conversation/control.ts";
import type { Consent } from "../../core/conversation/events.ts";
import { conflict, invalid, UserError } from "../../core/errors.ts";
import type { Settings } from "../../core/models/settings.ts";
import type { Budget, PersonRef } from "../../core/schemas.ts";
import type { ModelInfo, Models } from "../../models/index.ts";
import type { Locked } from "../log/log.ts";
import { descendantsOf } from "../log/queries.ts";
import type { Services } from "../services.ts";
import { declined, declinedByUser } from "./approvals.ts";
import { dropNeedlessRequest } from "./ceiling.ts";
import { stop } from "./endings.ts";
import { resumeAfterStop } from "./job-news.ts";

const FALLBACK_TOKENS = 5_000_000;

/** What granting needs to know, read before the transaction. */
export interface Terms {
  settings: Settings;
  /** The models that the grant will have to bound, as far as they are set up. */
  models: ModelInfo[];
}

export async function readTerms(models: Models, control: Pick<Control, "model">): Promise<Terms> {
  const settings = await models.settings();
  const names = control.model ? [control.model] : [settings.assistant_model, settings.subagent_model];
  const described: ModelInfo[] = [];
  for (const model of names) {
    try {
      if (model) described.push(await models.describe({ model }));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
  }
  return { settings, models: described };
}

/** The default budget, with a ceiling in tokens where one in dollars could not hold a model. */
export const proposedBudget = ({ settings, models }: Terms): Budget =>
  models.some(({ price }) => price === null)
    ? { tokens: FALLBACK_TOKENS, ...settings.default_budget }
    : settings.default_budget;

export interface AutoMode {
  enabled: boolean;
  budget?: Budget;
  decline?: { batch_id: string; call_ids: string[] };
  /** Who decides; absent for the first owner. */
  person?: PersonRef;
}

/** The footer's switch. Turning it on also allows whatever was waiting for the user, except the calls in `decline`. */
export async function setAuto(
  services: Services,
  conversation: Locked,
  { enabled, budget, decline, person }: AutoMode,
  terms: Terms,
): Promise<void> {
  const { control } = conversation;
  if (control.lineage) throw conflict("A sub-agent always works by itself. Set auto mode on its parent.");
  if (enabled && (control.model ?? terms.settings.assistant_model) === null) {
    throw invalid("The assistant has no model yet. Pick one in Settings before you turn on auto mode.");
  }
  if (enabled && (budget || !control.auto)) {
    await grant(services, conversation, budget ?? proposedBudget(terms), "anew", terms);
    await conversation.append(...control.consents.map((consent) => answered(consent, true)));
    const { approval } = control;
    if (approval) {
      const refused = decline?.batch_id === approval.batch_id ? decline.call_ids : [];
      const ids = approval.calls.map(({ call_id }) => call_id);
      if (refused.some((id) => !ids.includes(id)))
        throw invalid(`Only these calls can be declined: ${ids.join(", ")}.`);
      await conversation.append(
        { type: "approval_decided", approved: [], person },
        ...[...new Set(refused)].map(declinedByUser),
      );
    }
  }
  if (enabled !== control.auto) await conversation.append({ type: "auto_changed", enabled, by: "user" });
  await resumeAfterStop(conversation);
}

const answered = ({ id, kind }: Consent, accepted: boolean) =>
  ({ type: "consent_answered", consent_id: id, kind, accepted }) as const;

export async function answerConsent(
  services: Services,
  conversation: Locked,
  { consent_id, accept, budget }: { consent_id?: string; accept: boolean; budget?: Budget },
  terms: Terms,
): Promise<void> {
  const consent = conversation.control.consents.find(({ id }) => (consent_id ?? id) === id);
  if (!consent) throw conflict("No such request for consent is open: it has been answered or stopped.");
  await conversation.append(answered(consent, accept));

  if (accept) {
    await grant(services, conversation, budget ?? consent.budget, consent.kind === "budget" ? "more" : "anew", terms);
    if (consent.kind === "auto") await conversation.append({ type: "auto_changed", enabled: true, by: "model" });
  } else if (consent.kind === "budget") {
    await stop(services, conversation);
  } else {
    const refused = consent.kind === "auto" ? "auto mode" : "sub-agents";
    const message = `The user declined ${refused}. Go on by hand, and don't ask again unless they bring it up.`;
    await conversation.append(...consent.call_ids.map((id) => declined(id, message)));
  }
}

/** Moves the ceiling of the conversation's one grant, and lets go on all that had paused at it. */
async function grant(services: Services, conversation: Locked, budget: Budget, how: "anew" | "more", terms: Terms) {
  const { models, jobs, log } = services;
  const { tx, id, control } = conversation;
  const grant_id = control.grant_id ?? (await models.grants.create(tx, budget));
  if (how === "more") await models.grants.raise(tx, grant_id, budget);
  else await models.grants.renew(tx, grant_id, budget);
  await models.grants.checkCovers(tx, grant_id, terms.models);

  const resumed = new Set((await jobs.resumeUnderGrant(tx, grant_id)).map((job) => job.id));
  const family = [conversation];
  for (const child of await descendantsOf(tx, [id])) family.push(await log.lock(tx, child.id));
  for (const member of family.filter(({ control }) => !control.ended)) {
    await member.append({ type: "budget_granted", grant_id, budget });
    const outdated = member.control.inbox.filter((message) => message.kind === "job" && resumed.has(message.job.id));
    await member.append(...outdated.map(({ id }) => ({ type: "message_withdrawn" as const, message_id: id })));
  }
  await dropNeedlessRequest(services, tx, id);
}
