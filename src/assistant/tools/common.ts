import { z } from "zod";
import { invalid } from "../../core/errors.ts";
import { Id } from "../../core/ids.ts";
import { loadGuides } from "../context/prompts.ts";
import { DESCRIBE_OPERATION, describeOperation, listOperations } from "./catalog.ts";
import { deadline, defineTool } from "./define.ts";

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

  read_playbook: defineTool({
    description: "Read a playbook: the method for one kind of work.",
    input: z.object({ name: z.string().max(100).describe("The playbook.") }),
    async run({ name }) {
      const { playbooks } = await loadGuides();
      const playbook = playbooks.find((it) => it.name === name);
      if (!playbook)
        throw invalid(`There is no such playbook. They are: ${playbooks.map((it) => it.name).join(", ")}.`);
      return { output: { name, text: playbook.text } };
    },
  }),

  describe_operation: defineTool({
    ...DESCRIBE_OPERATION,
    async run({ name }, { toolset }) {
      if (name === undefined) return { output: listOperations(toolset.operations) };
      const tool = toolset.find(name) && toolset.tools.find((it) => it.name === name);
      return { output: tool ?? describeOperation(name, toolset.operation(name)) };
    },
  }),
};
