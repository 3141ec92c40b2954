import { type DescribedTool, resultsOf } from "../core/agents/described-tools.ts";
import { DEFAULT_MAX_TURNS, type SimulatedUser } from "../core/agents/simulated-user.ts";
import { invalid } from "../core/errors.ts";
import { canonicalJson } from "../core/json.ts";
import type { RunConfig } from "../core/workspace/run-configs.ts";
import type { Caller } from "../operations/caller.ts";
import { baseUrlOf } from "./base-url.ts";
import type { TargetFields } from "./target.ts";

/** What a run config is tested against beside the items. Each field is undefined unless it is in use. */
export type Scenario = Pick<RunConfig, "described_tools" | "simulated_user">;

/** What is left out is the parent's. An empty list or null takes the parent's away. */
export interface ScenarioChanges {
  described_tools?: DescribedTool[];
  simulated_user?: SimulatedUser | null;
}

export function newScenario(
  changes: ScenarioChanges,
  parent: Scenario,
  target: TargetFields,
  caller: Caller,
): Scenario {
  if (target.kind === "logged") return {};
  const tools = target.kind === "app" ? [] : (changes.described_tools ?? parent.described_tools ?? []);
  const clash = tools.find(({ name }) => target.tools.some((tool) => tool.name === name));
  if (clash) throw invalid(`"${clash.name}" is both a tool server's tool and a described one. Keep one of them.`);
  return {
    described_tools: tools.length > 0 ? tools : undefined,
    simulated_user:
      changes.simulated_user === undefined
        ? parent.simulated_user
        : newUser(changes.simulated_user, parent.simulated_user?.base_url ?? target.base_url, caller),
  };
}

export function newUser(
  user: SimulatedUser | null,
  inherited: string | null,
  caller: Caller,
): SimulatedUser | undefined {
  if (user === null) return undefined;
  // An agent that sends back what it has read sets no address.
  const given = user.base_url === inherited ? undefined : user.base_url;
  const base_url = baseUrlOf(user.model, given, inherited, caller) ?? undefined;
  return { ...user, base_url, max_turns: user.max_turns ?? DEFAULT_MAX_TURNS };
}

/** How one of two run configs may have had the easier test; null if they had the same. */
export function differenceInScenario(a: Scenario, b: Scenario): string | null {
  if (canonicalJson(a.simulated_user) !== canonicalJson(b.simulated_user)) return "simulated user";
  const changed = a.described_tools?.find((tool) => {
    const namesake = b.described_tools?.find(({ name }) => name === tool.name);
    return namesake && canonicalJson(resultsOf(tool)) !== canonicalJson(resultsOf(namesake));
  });
  return changed ? `scripted results for ${changed.name}` : null;
}
