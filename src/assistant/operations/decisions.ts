import { z } from "zod";
import { Conversation } from "../../core/conversation/summary.ts";
import { Id } from "../../core/ids.ts";
import { Budget, Proposal } from "../../core/schemas.ts";
import { defineOperation, type Operations } from "../../operations/define.ts";
import { decide } from "../actions/approvals.ts";
import { answerConsent, readTerms, setAuto } from "../actions/autonomy.ts";
import { readControl } from "../log/queries.ts";
import type { Services } from "../services.ts";
import { ById, change } from "./change.ts";

export const decisionOperations = (services: Services): Operations => ({
  get_approvals: defineOperation({
    route: "GET /api/conversations/{id}/approvals",
    summary: "Get the batch of calls that waits for the user's approval.",
    role: "member",
    agent: "deny",
    effect: "read",
    input: ById,
    output: z.object({
      batch_id: Id.nullable().describe("The open batch; null if there is none."),
      calls: z
        .array(
          z.object({
            call_id: z.string().describe("The call's id."),
            name: z.string().describe("The operation."),
            input: z.record(z.string(), z.unknown()).describe("The exact arguments that an approval covers."),
            proposal: Proposal.describe("What it would do and spend."),
          }),
        )
        .describe("Its calls."),
    }),
    run: async ({ id }, { db }) => (await readControl(db, id)).approval ?? { batch_id: null, calls: [] },
  }),

  decide_approvals: defineOperation({
    route: "POST /api/conversations/{id}/approvals",
    summary: "Approve or decline each call of the open batch. The first answer wins.",
    role: "member",
    agent: "deny",
    effect: "write",
    input: ById.extend({
      batch_id: Id.describe("The batch."),
      decisions: z.record(z.string(), z.boolean()).describe("By call id, true to approve."),
    }),
    output: Conversation,
    run: ({ id, batch_id, decisions }, { tx, caller }) =>
      change(services, tx, id, (it) => decide(services, it, batch_id, decisions, caller.actor.person)),
  }),

  set_auto_mode: defineOperation({
    route: "POST /api/conversations/{id}/auto",
    summary: "Turn auto mode on or off. Turning it on is the consent, and also allows whatever was waiting for one.",
    role: "member",
    agent: "deny",
    effect: "staged",
    input: ById.extend({
      enabled: z.boolean().describe("Whether it is to be on."),
      budget: Budget.optional().describe("What may be spent from now on; by default the one in the settings."),
      decline: z
        .object({
          batch_id: Id.describe("The batch. If it is no longer open, nothing is declined."),
          call_ids: z.array(z.string()).describe("Its calls that must not run."),
        })
        .optional()
        .describe("Calls that wait for approval, and that turning it on is not to allow."),
    }),
    output: Conversation,
    async run({ id, ...mode }, { db, caller, commit }) {
      const terms = await readTerms(services.models, await readControl(db, id));
      return commit((tx) =>
        change(services, tx, id, (it) => setAuto(services, it, { ...mode, person: caller.actor.person }, terms)),
      );
    },
  }),

  answer_consent: defineOperation({
    route: "POST /api/conversations/{id}/consent",
    summary: "Answer the open request for auto mode, sub-agents or more budget. Declining more budget is a Stop.",
    role: "member",
    agent: "deny",
    effect: "staged",
    input: ById.extend({
      accept: z.boolean().describe("Whether the user consents."),
      budget: Budget.optional().describe("The budget to grant, or to add; by default the one proposed."),
      consent_id: Id.optional().describe("The request, so that a late answer can't meet a newer one."),
    }),
    output: Conversation,
    async run({ id, ...answer }, { db, commit }) {
      const terms = await readTerms(services.models, await readControl(db, id));
      return commit((tx) => change(services, tx, id, (it) => answerConsent(services, it, answer, terms)));
    },
  }),
});
