import { z } from "zod";
import { newId } from "../../core/ids.ts";
import { proposedBudget, readTerms } from "../actions/autonomy.ts";
import { budgetInWords } from "../context/recap.ts";
import { defineTool } from "./define.ts";

const input = z.object({ reason: z.string().max(1000).optional().describe("Why, in a sentence for the user.") });

export const autoModeTools = {
  enable_auto_mode: defineTool({
    description:
      "Ask the user for auto mode, in which you work without approvals, within a budget that they set. " +
      "If it is on already, this tells you the budget that is left.",
    input,
    async run({ reason = null }, { services: { models, platform }, control, call }) {
      if (control.auto && control.grant_id !== null) {
        const budget = budgetInWords(await models.grants.get(platform.store.db, control.grant_id));
        return { output: { auto_mode: true, budget } };
      }
      const budget = proposedBudget(await readTerms(models, control));
      return { consent: { kind: "auto", id: newId("consent"), budget, call_ids: [call.id], reason } };
    },
  }),

  disable_auto_mode: defineTool({
    description: "Turn auto mode off, only when the user asks you to. Jobs and sub-agents go on.",
    input,
    run: async () => async (conversation) => {
      if (conversation.control.auto) await conversation.append({ type: "auto_changed", enabled: false, by: "model" });
      return { output: { auto_mode: false } };
    },
  }),
};
