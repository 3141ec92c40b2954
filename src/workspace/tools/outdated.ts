import { canonicalJson } from "../../core/json.ts";
import type { OutdatedCopies } from "../../core/workspace/run-configs.ts";
import type { Skill, ToolServer } from "../../core/workspace/tools.ts";
import type { TargetFields } from "../target.ts";

/** Compares a run config's copies of tools and skills with the workspace's own. */
export const outdatedCopies = (copies: TargetFields, servers: ToolServer[], skills: Skill[]): OutdatedCopies => ({
  tools: copies.tools.flatMap(({ server_id, ...copy }) => {
    const tool = servers.find(({ id }) => id === server_id)?.tools.find(({ name }) => name === copy.name);
    return canonicalJson(tool) === canonicalJson(copy) ? [] : { server_id, name: copy.name, deleted: !tool };
  }),
  skills: copies.skills.flatMap(({ id, name, document }) => {
    const skill = skills.find((other) => other.id === id);
    return skill?.document === document ? [] : { id, name, deleted: !skill };
  }),
});
