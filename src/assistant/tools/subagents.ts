import { z } from "zod";
import { invocationOf } from "../../core/conversation/calls.ts";
import { hasEnded, isAutonomous } from "../../core/conversation/control.ts";
import type { Consent } from "../../core/conversation/events.ts";
import { MAX_MESSAGE_CHARS } from "../../core/conversation/messages.ts";
import { conflict, invalid, UserError } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import { Name } from "../../core/schemas.ts";
import type { Db } from "../../storage/store.ts";
import { proposedBudget, readTerms } from "../actions/autonomy.ts";
import { endSubagent } from "../actions/endings.ts";
import { checkListening } from "../actions/inbox.ts";
import { loadGuides } from "../context/prompts.ts";
import { type ConversationRow, childRows, controlOf } from "../log/queries.ts";
import type { Services } from "../services.ts";
import { roomForResult } from "./clip.ts";
import { deadline, defineTool, type ToolContext } from "./define.ts";
import { pageOfTranscript } from "./transcript-page.ts";

const subagent_id = Name.describe("The sub-agent's id or name.");
const Words = z.string().max(MAX_MESSAGE_CHARS).regex(/\S/, "Expected some text");

const Spawn = z.strictObject({
  name: Name.describe("Two or three words, for its tab."),
  prompt: Words.describe("Its briefing, which is all that it knows: the goal, the ids, its limits, what to report."),
  agent_type: z.string().max(100).default("general").describe("One of the agent types."),
});

export const subagentTools = {
  spawn_subagent: defineTool({
    description: "Start a sub-agent, which works beside you. Its report reaches you as a message when it ends.",
    input: Spawn,
    async run({ name, prompt, agent_type }, context) {
      const { services, id, control, settings } = context;
      const types = (await loadGuides()).agentTypes.map((type) => type.name);
      if (!types.includes(agent_type)) throw invalid(`There is no such agent type. They are: ${types.join(", ")}.`);
      if (!isAutonomous(control) && !control.may_spawn) return { consent: await consentToSpawn(context, types) };

      return async ({ tx, personId }) => {
        const siblings = await childRows(tx, id);
        if (siblings.filter((row) => !hasEnded(row.state)).length >= settings.max_subagents) {
          throw conflict(
            `${settings.max_subagents} sub-agents are live, which is the limit. Wait for one, or stop one.`,
          );
        }
        const { project_id, model, grant_id, lineage: own } = control;
        const lineage = { parent_id: id, root_id: own?.root_id ?? id, depth: (own?.depth ?? 0) + 1, name, agent_type };
        const child = await services.log.create(
          tx,
          newId("conv"),
          { project_id, model, grant_id, lineage, person_id: personId },
          siblings.length,
        );
        const { parameters } = control;
        if (Object.keys(parameters).length > 0) await child.append({ type: "parameters_changed", parameters });
        await child.append({
          type: "message_queued",
          message: { kind: "briefing", id: newId("msg"), content: prompt },
        });
        return { output: { subagent_id: child.id, name, agent_type, status: "running" } };
      };
    },
  }),

  get_subagent_status: defineTool({
    description: "Get the status and cost of one sub-agent, or of all of yours.",
    input: z.object({ subagent_id: subagent_id.optional() }),
    async run({ subagent_id }, context) {
      const rows = await ownChildren(context, subagent_id === undefined ? undefined : [subagent_id]);
      return { output: await statusesOf(context.services, context.services.platform.store.db, rows) };
    },
  }),

  wait_for_subagents: defineTool({
    description: "Wait until sub-agents have ended. It returns their statuses, and their reports follow.",
    input: z.object({
      subagent_ids: z.array(Name).min(1).max(100).optional().describe("By default all that have yet to report."),
      timeout_seconds: z.number().min(0).max(86_400).optional().describe("Most seconds to wait. Usually left out."),
    }),
    async run({ subagent_ids, timeout_seconds }, context) {
      const unread = context.control.inbox.flatMap((message) => (message.kind === "report" ? message.subagent.id : []));
      const rows = await ownChildren(context, subagent_ids);
      const ids = rows
        .filter(({ id, state }) => subagent_ids || !hasEnded(state) || unread.includes(id))
        .map(({ id }) => id);
      return { wait: { on: "subagents", ids, until: deadline(context, timeout_seconds) } };
    },
  }),

  message_subagent: defineTool({
    description: "Steer a live sub-agent. It reads the message before its next step.",
    input: z.object({ subagent_id, content: Words.describe("The message.") }),
    async run({ subagent_id: wanted, content }, context) {
      const subagent_id = await ownChild(context, wanted);
      return async ({ tx }) => {
        const child = await context.services.log.lock(tx, subagent_id);
        if (child.control.ended)
          throw conflict(`It has ended (${child.control.ended}). Start another if you need more.`);
        checkListening(child);
        await child.append({ type: "message_queued", message: { kind: "steering", id: newId("msg"), content } });
        return { output: { subagent_id, queued: true } };
      };
    },
  }),

  stop_subagent: defineTool({
    description: "Stop a sub-agent. Jobs that it started go on.",
    input: z.object({ subagent_id }),
    async run({ subagent_id: wanted }, context) {
      const subagent_id = await ownChild(context, wanted);
      return async ({ tx }) => {
        const child = await context.services.log.lock(tx, subagent_id);
        await endSubagent(context.services, child, "stopped", "Its parent stopped it.");
        return { output: { subagent_id, status: child.control.ended } };
      };
    },
  }),

  read_subagent_transcript: defineTool({
    description: "Read what a sub-agent said and did, a page at a time, where its report is not enough.",
    input: z.object({
      subagent_id,
      cursor: z
        .string()
        .regex(/^\d{1,12}$/)
        .optional()
        .describe("The last `next_cursor`."),
    }),
    async run({ subagent_id, cursor }, context) {
      const { entries } = await context.services.transcripts(await ownChild(context, subagent_id));
      return { output: pageOfTranscript(entries, Number(cursor ?? 0), roomForResult(context.control)) };
    },
  }),
};

/** Covers every sound spawn of the batch, so that the user is asked once and sees each briefing. */
async function consentToSpawn({ services, control }: ToolContext, types: string[]): Promise<Consent> {
  const spawns = control.open_calls.flatMap((call) => {
    const invocation = invocationOf(call);
    const child = invocation?.name === "spawn_subagent" ? Spawn.safeParse(invocation.input).data : undefined;
    return child && types.includes(child.agent_type) ? { id: call.id, child } : [];
  });
  return {
    kind: "subagents",
    id: newId("consent"),
    budget: proposedBudget(await readTerms(services.models, control)),
    call_ids: spawns.map(({ id }) => id),
    children: spawns.map(({ child }) => child),
  };
}

/** The caller's children with these ids or names, or all of them. Another parent's child is as unknown as none. */
async function ownChildren({ services, id }: ToolContext, wanted?: string[]): Promise<ConversationRow[]> {
  const rows = await childRows(services.platform.store.db, id);
  return wanted ? [...new Set(wanted.map((it) => findChild(rows, it)))] : rows;
}

const ownChild = async (context: ToolContext, wanted: string): Promise<string> =>
  findChild(await ownChildren(context), wanted).id;

function findChild(rows: ConversationRow[], wanted: string): ConversationRow {
  const [row, other] = rows.filter((it) => it.id === wanted || controlOf(it).lineage?.name === wanted);
  if (!row) throw new UserError("not_found", `You have no sub-agent "${wanted}". get_subagent_status lists yours.`);
  if (other) throw invalid(`More than one sub-agent is named "${wanted}". get_subagent_status has their ids.`);
  return row;
}

/** Statuses only. A report travels through the inbox alone, so that it is read once. */
export async function statusesOf({ summaries }: Services, db: Db, rows: ConversationRow[]) {
  const subagents = (await summaries.many(db, rows)).map(({ id, title, agent_type, state, spent }) => ({
    subagent_id: id,
    name: title,
    agent_type,
    status: state,
    spent: { usd: spent.usd, tokens: spent.tokens },
  }));
  return { subagents };
}
