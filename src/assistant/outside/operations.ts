import { z } from "zod";
import { Id } from "../../core/ids.ts";
import { JsonObject } from "../../core/json.ts";
import { formatCeiling } from "../../core/models/format-spend.ts";
import { Budget } from "../../core/schemas.ts";
import { identityOf } from "../../operations/caller.ts";
import { defineOperation, type Operations } from "../../operations/define.ts";
import { listGuides, loadGuides, prompt } from "../context/prompts.ts";
import type { Neighbours } from "../services.ts";
import { agentOperations } from "../tools/catalog.ts";
import { clip } from "../tools/clip.ts";
import { Access, callOutsideTool, outsideTools } from "./tools.ts";

const AgentSession = z
  .object({
    id: Id.describe("The session's id. It is that of the grant which pays for it, and outlasts a restart."),
    budget: Budget.describe("The ceiling for all that the agent starts."),
    instructions: z.string().describe("What the agent's model should be told."),
    tools: z
      .array(
        z.object({
          name: z.string().describe("The tool's name."),
          description: z.string().describe("What it does."),
          parameters: JsonObject.describe("The JSON Schema of its arguments."),
          access: Access.describe("Whether it only reads, also writes, or must be approved by the user first."),
        }),
      )
      .describe("What the agent can call."),
  })
  .meta({ id: "AgentSession" });

/** How an agent that runs elsewhere, such as an MCP client, gets the assistant's tools under the assistant's rules. */
export const outsideOperations = ({ models, workspace, dispatcher }: Neighbours): Operations => ({
  open_agent_session: defineOperation({
    route: "POST /api/agent_sessions",
    summary: "Give an outside agent a budget, and list its tools.",
    role: "member",
    agent: "deny",
    effect: "staged",
    status: 201,
    input: z.object({ budget: Budget.optional().describe("By default the one in Settings.") }),
    output: AgentSession,
    async run(input, { commit }) {
      const budget = input.budget ?? (await models.settings()).default_budget;
      const tools = outsideTools(dispatcher());
      const indirect = agentOperations(dispatcher().operations)
        .map(([name]) => name)
        .filter((name) => !tools.some((tool) => tool.name === name));
      const instructions = [
        prompt("system", { operations: indirect.join(", "), playbooks: listGuides((await loadGuides()).playbooks) }),
        prompt("outside", { budget: formatCeiling(budget) }),
      ].join("\n\n");
      return commit(async (tx) => ({ id: await models.grants.create(tx, budget), budget, instructions, tools }));
    },
  }),

  call_agent_tool: defineOperation({
    route: "POST /api/agent_sessions/{id}/calls",
    summary:
      "Call a tool as an outside agent. The caller answers for having asked the user where a tool needs approval.",
    role: "member",
    agent: "deny",
    effect: "external",
    input: z.object({
      id: Id.describe("The session's id."),
      tool: z.string().max(100).describe("The tool's name."),
      input: JsonObject.default({}).describe("Its arguments."),
    }),
    output: z.object({
      output: z.unknown().describe("The tool's result."),
      note: z.string().optional().describe("Set where the result was clipped; it says how to get the rest."),
    }),
    async run({ id, tool, input }, { db, caller, signal }) {
      const { id: grant_id } = await models.grants.get(db, id);
      return clip(
        await callOutsideTool(
          { dispatcher: dispatcher(), workspace, db, signal },
          { tool, input, grant_id, worksFor: identityOf(caller) },
        ),
      );
    },
  }),
});
