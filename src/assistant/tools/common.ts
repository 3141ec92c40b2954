import { z } from "zod";
import { Id } from "../../core/ids.ts";
import { DESCRIBE_OPERATION, describeOperation, listOperations, toolOf } from "./catalog.ts";
import { deadline, defineTool, isOperation } from "./define.ts";
import { READ_PLAYBOOK, readPlaybook } from "./playbooks.ts";

/** The built-in tools of every conversation. */
export const commonTools = {
  // The operation of this name would hold a worker for as long as it waits.
  wait_for_jobs: defineTool({
    description: "Wait until all of these jobs have ended or one pauses. Waiting costs nothing.",
    input: z.object({
      ids: z.array(Id).min(1).max(500).describe("The jobs' ids."),
      timeout: z.number().min(0).max(86_400).optional().describe("Most seconds to wait. Usually left out."),
    }),
    run: async ({ ids, timeout }, context) => ({ wait: { on: "jobs", ids, until: deadline(context, timeout) } }),
  }),

  read_playbook: defineTool({ ...READ_PLAYBOOK, run: async ({ name }) => ({ output: await readPlaybook(name) }) }),

  describe_operation: defineTool({
    ...DESCRIBE_OPERATION,
    indivisible: true,
    async run({ name }, { toolset }) {
      if (name === undefined) return { output: listOperations(toolset.operations) };
      const tool = toolset.find(name);
      return { output: isOperation(tool) ? describeOperation(name, tool) : toolOf(name, tool.description, tool.input) };
    },
  }),
};
