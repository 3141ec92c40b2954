import type { Control } from "../../core/conversation/control.ts";
import { forbidden, UserError } from "../../core/errors.ts";
import type { Settings } from "../../core/models/settings.ts";
import { perObject } from "../../core/per-object.ts";
import { agentCaller } from "../../operations/caller.ts";
import type { Operation } from "../../operations/define.ts";
import type { Dispatcher } from "../../operations/dispatcher.ts";
import { type Guide, listGuides, loadGuides, prompt } from "../context/prompts.ts";
import type { Services } from "../services.ts";
import { autoModeTools } from "./auto-mode.ts";
import { agentOperations, CALL_OPERATION, DIRECT_OPERATIONS, toolOf } from "./catalog.ts";
import { commonTools } from "./common.ts";
import type { BuiltIn, Toolset } from "./define.ts";
import { subagentTools } from "./subagents.ts";

const toolsetsOf = perObject((_: Dispatcher) => new Map<string, Toolset>());

export async function toolsetFor(services: Services, { lineage }: Control, settings: Settings): Promise<Toolset> {
  const { agentTypes, playbooks } = await loadGuides();
  const dispatcher = services.dispatcher();
  const maySpawn = (lineage?.depth ?? 0) < settings.subagent_depth;
  const key = `${lineage?.agent_type ?? ""} ${maySpawn}`;
  const known = toolsetsOf(dispatcher);
  const type = lineage && agentTypes.find(({ name }) => name === lineage.agent_type);
  if (type === undefined) throw forbidden(`This version of Whetstone has no agent type "${lineage?.agent_type}".`);
  const toolset = known.get(key) ?? makeToolset(dispatcher, type, maySpawn, { agentTypes, playbooks });
  known.set(key, toolset);
  return toolset;
}

/** An agent type's `tools` are names of operations, `reading` for all that change nothing, or `all`. */
function makeToolset(
  dispatcher: Dispatcher,
  type: Guide | null,
  maySpawn: boolean,
  guides: Awaited<ReturnType<typeof loadGuides>>,
): Toolset {
  const given = type?.tools ?? ["all"];
  const operations = agentOperations(dispatcher.operations).filter(
    ([name, { effect }]) =>
      given.includes("all") || given.includes(name) || (given.includes("reading") && effect === "read"),
  );
  const spawns = maySpawn && given.includes("all");
  const builtIns = new Map<string, BuiltIn>(
    Object.entries({ ...commonTools, ...(spawns ? subagentTools : {}), ...(type ? {} : autoModeTools) }),
  );
  const direct = operations.filter(([name]) => Object.hasOwn(DIRECT_OPERATIONS, name));
  const tools = [
    ...direct.map(([name, { summary, input }]) => toolOf(name, summary, input, DIRECT_OPERATIONS[name])),
    ...[...builtIns].map(([name, { description, input }]) => toolOf(name, description, input)),
    toolOf("call_operation", CALL_OPERATION.description, CALL_OPERATION.input),
  ];
  const indirect = operations.map(([name]) => name).filter((name) => !tools.some((tool) => tool.name === name));
  const system = [
    prompt("system", { operations: indirect.join(", "), playbooks: listGuides(guides.playbooks) }),
    type ? `${prompt("subagent")}\n\n${type.text}` : prompt("assistant"),
    spawns && prompt("delegating", { agent_types: listGuides(guides.agentTypes) }),
  ];

  function operation(name: string): Operation {
    if (Object.hasOwn(subagentTools, name) || Object.hasOwn(autoModeTools, name)) {
      throw forbidden(`A sub-agent can't use ${name}. Do the work yourself, or say in your report what is needed.`);
    }
    if (!(name in dispatcher.operations)) {
      const names = tools.map((tool) => tool.name).join(", ");
      throw new UserError(
        "not_found",
        `There is no tool or operation named ${JSON.stringify(name)}. The tools are: ${names}.`,
      );
    }
    const found = dispatcher.find(name, agentCaller());
    if (!operations.some(([allowed]) => allowed === name)) {
      throw forbidden(`A sub-agent of the type ${type?.name} can't use ${name}. Say in your report what is needed.`);
    }
    return found;
  }

  return {
    system: system.filter(Boolean).join("\n\n"),
    tools,
    operations,
    find: (name) => builtIns.get(name) ?? operation(name),
  };
}
