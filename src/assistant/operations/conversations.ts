import { z } from "zod";
import { Conversation } from "../../core/conversation/summary.ts";
import { Id, newId } from "../../core/ids.ts";
import { ModelName } from "../../core/models/model.ts";
import { AssistantParameters } from "../../core/models/settings.ts";
import { pageOf, paging } from "../../core/paging.ts";
import { Budget, Deleted, Name, Timestamp } from "../../core/schemas.ts";
import { storedPersonId } from "../../operations/caller.ts";
import { defineOperation, type Operations } from "../../operations/define.ts";
import { requirePassthroughRights } from "../../workspace/passthrough.ts";
import { proposedBudget, readTerms } from "../actions/autonomy.ts";
import { remove } from "../actions/endings.ts";
import { pageRows } from "../log/queries.ts";
import type { Services } from "../services.ts";
import { requireOwnConversation } from "./access.ts";
import { ById, change, pause_jobs, stopFamily } from "./change.ts";

export const conversationOperations = (services: Services, debugLog: boolean): Operations => ({
  get_assistant: defineOperation({
    route: "GET /api/assistant",
    summary: "Get how the assistant is set up.",
    role: "member",
    agent: "deny",
    effect: "read",
    input: z.object({}),
    output: z.object({
      model: z.string().nullable().describe("Its model; null until one is picked."),
      default_budget: Budget.describe("The budget to propose for auto mode."),
      needs_token_ceiling: z.boolean().describe("Whether one of its models has no known price."),
      server_time: Timestamp.describe("The time on the server's clock, from which to set a message's `expires_at`."),
      debug_log: z.boolean().describe("Whether the chat debug log is on."),
    }),
    async run() {
      const terms = await readTerms(services.models, { model: null });
      return {
        model: terms.settings.assistant_model,
        default_budget: proposedBudget(terms),
        needs_token_ceiling: terms.models.some(({ price }) => price === null),
        server_time: services.platform.clock.now(),
        debug_log: debugLog,
      };
    },
  }),

  create_conversation: defineOperation({
    route: "POST /api/conversations",
    summary: "Start a conversation with the assistant.",
    role: "member",
    agent: "deny",
    effect: "staged",
    status: 201,
    input: z.object({
      project_id: Id.optional().describe("The project that the user is working in."),
      model: ModelName.optional().describe("A model for it and its sub-agents, instead of those in the settings."),
      id: Id.max(40)
        .optional()
        .describe("An id of the client's choosing, so that a repeated request makes no second one."),
    }),
    output: Conversation,
    async run({ id = newId("conv"), project_id = null, model = null }, { caller, commit }) {
      if (model !== null) await services.models.describe({ model });
      return commit(async (tx) => {
        if (project_id !== null) await services.workspace.projects.get(tx, project_id);
        await services.log.create(tx, id, {
          project_id,
          model,
          lineage: null,
          grant_id: null,
          person_id: storedPersonId(caller),
        });
        return services.summaries.one(tx, id);
      });
    },
  }),

  list_conversations: defineOperation({
    route: "GET /api/conversations",
    summary:
      "List your conversations, the latest to change first, or one's sub-agents in the order in which they began.",
    role: "member",
    agent: "deny",
    effect: "read",
    input: z.object({
      parent: Id.optional().describe("List the sub-agents of this conversation."),
      needs_user: z
        .boolean()
        .optional()
        .describe("If true, only those that wait for an approval or a consent, or whose auto run has failed."),
      ...paging,
    }),
    output: pageOf(Conversation),
    async run(listing, context) {
      const { db, caller } = context;
      await requireOwnConversation({ id: listing.parent }, context);
      const page = await pageRows(db, storedPersonId(caller), listing);
      return { ...page, items: await services.summaries.many(db, page.items) };
    },
  }),

  get_conversation: defineOperation({
    route: "GET /api/conversations/{id}",
    summary: "Get a conversation's state, spend and use of context.",
    role: "member",
    agent: "deny",
    effect: "read",
    input: ById,
    output: Conversation,
    run: ({ id }, { db }) => services.summaries.one(db, id),
  }),

  update_conversation: defineOperation({
    route: "PATCH /api/conversations/{id}",
    summary: "Rename a conversation.",
    role: "member",
    agent: "deny",
    effect: "write",
    input: ById.extend({ title: Name.describe("The new title.") }),
    output: Conversation,
    run: ({ id, title }, { tx }) =>
      change(services, tx, id, (it) => it.append({ type: "conversation_renamed", title })),
  }),

  set_conversation_parameters: defineOperation({
    route: "PUT /api/conversations/{id}/parameters",
    summary:
      "Set how one conversation calls its model from now on. Sub-agents that it starts on that model do the same.",
    role: "member",
    agent: "deny",
    effect: "write",
    input: ById.extend({
      parameters: AssistantParameters.describe("They replace its earlier ones, and go before those in the settings."),
    }),
    output: Conversation,
    run({ id, parameters }, { tx, caller }) {
      requirePassthroughRights(parameters, {}, caller);
      return change(services, tx, id, (it) => it.append({ type: "parameters_changed", parameters }));
    },
  }),

  delete_conversation: defineOperation({
    route: "DELETE /api/conversations/{id}",
    summary: "Stop and delete a conversation with its sub-agents. What they made stays.",
    role: "member",
    agent: "deny",
    effect: "write",
    input: ById.extend({ pause_jobs }),
    output: Deleted,
    async run({ id, pause_jobs }, { tx }) {
      await remove(services, await (pause_jobs ? stopFamily(services, tx, id, true) : services.log.lock(tx, id)));
      return { id };
    },
  }),
});
