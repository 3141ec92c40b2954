import { type DescribedTool, resultsOf } from "../../core/agents/described-tools.ts";
import { isSubset } from "../../core/agents/tool-calls.ts";
import { messageOf } from "../../core/errors.ts";
import { type JsonObject, parseArguments } from "../../core/json.ts";
import type { ToolCallPart } from "../../core/models/messages.ts";
import { cellText } from "../../core/workspace/template.ts";
import type { Skill } from "../../core/workspace/tools.ts";
import type { Tool } from "../../models/index.ts";
import { bodyOf } from "../../workspace/front-matter.ts";
import type { ModelTarget } from "../../workspace/index.ts";
import type { ToolResult, ToolSession } from "../../workspace/tools/connect.ts";
import { BlockedError } from "../executor/steps.ts";

const LOAD_SKILL = "load_skill";
export const MAX_RESULT_CHARACTERS = 30_000;

export interface Toolbox {
  /** As the model sees them. */
  tools: Tool[];
  /** The name on its server of a tool that the model called. */
  nameOf(call: ToolCallPart): string;
  /** The other way round. */
  nameFor(tool: string): string;
  /** Whether any tool gives a result. If none does, the model's first reply is its answer. */
  hasResults: boolean;
  /** Whether the call is the model's answer, because no result will come. */
  endsTurn(call: ToolCallPart): boolean;
  /** A mistake of the model's is a failed result, so that it can correct itself. A fault of the server's is thrown. */
  run(call: ToolCallPart, signal: AbortSignal): Promise<ToolResult>;
}

/** A run config's own tools, to which each item may add described ones. */
export interface Equipment {
  with(described: DescribedTool[]): Toolbox;
  close(): Promise<void>;
}

interface Entry {
  name: string;
  tool: Tool;
  /** Unset for a tool that is described without results. */
  run?(input: JsonObject, signal: AbortSignal): Promise<ToolResult>;
}

/** A run config's tools and skills. A server is connected at the first call of one of its tools, and then shared. */
export function createEquipment(target: ModelTarget, connect: (serverId: string) => Promise<ToolSession>): Equipment {
  const sessions = new Map<string, Promise<ToolSession>>();
  const entries = new Map<string, Entry>(target.skills.length > 0 ? [[LOAD_SKILL, skillLoader(target.skills)]] : []);

  async function sessionOf(serverId: string): Promise<ToolSession> {
    const known = sessions.get(serverId);
    const session = await known?.catch(() => undefined);
    if (session?.isOpen()) return session;
    if (sessions.get(serverId) === known) sessions.set(serverId, connect(serverId).catch(unavailable));
    return sessions.get(serverId) ?? sessionOf(serverId);
  }

  for (const { server_id, name, description, input_schema } of target.tools) {
    const tool = { name: freeName(name, entries), description, parameters: input_schema };
    entries.set(tool.name, {
      name,
      tool,
      run: async (input, signal) => clip(await (await sessionOf(server_id)).call(name, input, signal)),
    });
  }

  return {
    with(described) {
      const all = new Map(entries);
      for (const definition of described) {
        // A dataset's own copy of a server's tool leaves the real one in place.
        if (target.tools.some(({ name }) => name === definition.name)) continue;
        const offeredAs = freeName(definition.name, all);
        all.set(offeredAs, describedEntry(definition, offeredAs));
      }
      return toolboxOf(all);
    },

    async close() {
      await Promise.allSettled(Array.from(sessions.values(), async (session) => (await session).close()));
      sessions.clear();
    },
  };
}

function toolboxOf(entries: Map<string, Entry>): Toolbox {
  const hasResults = [...entries.values()].some(({ run }) => run);
  return {
    tools: Array.from(entries.values(), ({ tool }) => tool),
    nameOf: ({ name }) => entries.get(name)?.name ?? name,
    nameFor: (name) => [...entries.values()].find((entry) => entry.name === name)?.tool.name ?? freeName(name, entries),
    hasResults,
    endsTurn: ({ name }) => (entries.has(name) ? !entries.get(name)?.run : entries.size > 0 && !hasResults),

    async run(call, signal) {
      const run = entries.get(call.name)?.run;
      if (!run) return failure(`There is no tool ${call.name}. The tools are: ${[...entries.keys()].join(", ")}.`);
      const input = parseArguments(call.arguments);
      return input ? run(input, signal) : failure("The arguments must be one JSON object.");
    },
  };
}

function describedEntry(definition: DescribedTool, offeredAs: string): Entry {
  const { name, description = "", parameters = { type: "object", properties: {} } } = definition;
  const entry = { name, tool: { name: offeredAs, description, parameters } };
  const script = resultsOf(definition);
  if (script.length === 0) return entry;
  return {
    ...entry,
    async run(input) {
      const fitting = script.find((each) => isSubset(each.arguments ?? {}, input));
      if (!fitting) return failure("There is no result for these arguments.");
      return clip({ text: cellText(fitting.result), failed: fitting.failed ?? false });
    },
  };
}

function unavailable(error: unknown): never {
  throw new BlockedError("A tool server can't be reached. Check it in Settings, then resume.", messageOf(error));
}

const failure = (text: string): ToolResult => ({ text, failed: true });

function skillLoader(skills: Skill[]): Entry {
  const names = skills.map(({ name }) => name);
  const parameters = { type: "object", properties: { name: { type: "string", enum: names } }, required: ["name"] };
  return {
    name: LOAD_SKILL,
    tool: { name: LOAD_SKILL, description: "Returns a skill's instructions.", parameters },
    async run(input) {
      const skill = skills.find(({ name }) => name === input.name);
      return skill ? { text: bodyOf(skill.document), failed: false } : failure(`The skills are: ${names.join(", ")}.`);
    },
  };
}

/** MCP allows names that providers refuse, and two servers may use the same one. */
function freeName(name: string, taken: Map<string, Entry>): string {
  const base = name
    .replace(/[^\w-]/g, "_")
    .replace(/^(?![a-z])/i, "tool_")
    .slice(0, 60);
  let free = base;
  for (let number = 2; taken.has(free); number++) free = `${base}_${number}`;
  return free;
}

function clip({ text, failed }: ToolResult): ToolResult {
  const over = text.length - MAX_RESULT_CHARACTERS;
  return {
    text: over > 0 ? `${text.slice(0, MAX_RESULT_CHARACTERS)}\n[${over} more characters left out]` : text,
    failed,
  };
}
