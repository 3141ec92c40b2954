import { z } from "zod";
import { Id } from "../../core/ids.ts";
import { isActive } from "../../core/jobs/job.ts";
import { DESCRIBE_OPERATION, describeJudge, describeOperation, listOperations, toolOf } from "./catalog.ts";
import { deadline, defineTool, isOperation, type ToolContext } from "./define.ts";
import { READ_PLAYBOOK, readPlaybook } from "./playbooks.ts";

/** A conversation's jobs that run, or whose end it has yet to hear of. */
async function unreportedJobs({ services, id, control }: ToolContext): Promise<string[]> {
  const noticed = control.inbox.flatMap((message) => (message.kind === "job" ? message.job.id : []));
  const own = await services.jobs.ofConversations(services.platform.store.db, [id]);
  return own.filter((job) => isActive(job.status) || noticed.includes(job.id)).map((job) => job.id);
}

/** The built-in tools of every conversation. */
export const commonTools = {
  // The operation of this name would hold a worker for as long as it waits.
  wait_for_jobs: defineTool({
    description: "Wait, at no cost, until jobs have ended or one pauses. It gives each one's score or verdict.",
    input: z.object({
      ids: z.array(Id).min(1).max(500).optional().describe("By default all that you have started, in this reply too."),
      timeout: z.number().min(0).max(86_400).optional().describe("Most seconds to wait. Usually left out."),
    }),
    run: async ({ ids, timeout }, context) => ({
      wait: { on: "jobs", ids: ids ?? (await unreportedJobs(context)), until: deadline(context, timeout) },
    }),
  }),

  read_playbook: defineTool({ ...READ_PLAYBOOK, run: async ({ name }) => ({ output: await readPlaybook(name) }) }),

  describe_operation: defineTool({
    ...DESCRIBE_OPERATION,
    indivisible: true,
    async run({ name }, { toolset }) {
      if (name === undefined) return { output: listOperations(toolset.operations) };
      const judge = describeJudge(name);
      if (judge) return { output: judge };
      const tool = toolset.find(name);
      return { output: isOperation(tool) ? describeOperation(name, tool) : toolOf(name, tool.description, tool.input) };
    },
  }),
};
