import { z } from "zod";
import { TestLook } from "../../core/evals/coverage.ts";
import { Id } from "../../core/ids.ts";
import { pageFrom, pageOf, paging } from "../../core/paging.ts";
import { TaskDetail } from "../../core/workspace/tasks.ts";
import { defineOperation, type Operations } from "../../operations/define.ts";
import type { Services } from "../services.ts";
import { beatsDefault } from "./gains.ts";
import { listLooks } from "./looks.ts";

export function honestyOperations(services: Services): Operations {
  const { tasks, runConfigs, datasets } = services.workspace;
  return {
    list_test_looks: defineOperation({
      route: "GET /api/test_looks",
      summary: "A task's ledger: each result on test that an agent has run or read, the oldest first.",
      role: "member",
      agent: "deny",
      effect: "read",
      input: z.object({ task_id: Id.describe("The task."), ...paging }),
      output: pageOf(TestLook),
      run: async (input, { db }) => pageFrom(await listLooks(services, db, input.task_id), input),
    }),

    set_default_run_config: defineOperation({
      route: "PUT /api/tasks/{id}/default_run_config",
      summary: "Make a run config the task's default. Without a confirmed gain, the user is asked even in auto mode.",
      role: "member",
      agent: "approval",
      effect: "write",
      input: z.object({
        id: Id.describe("The task's id."),
        run_config_id: Id.nullable().describe("One of its run configs; null for none."),
      }),
      output: TaskDetail,
      async alwaysAsk({ id, run_config_id }, { db }) {
        const task = await tasks.get(db, id);
        const inUse = task.default_run_config_id ?? (await runConfigs.list(db, id))[0]?.id;
        if (run_config_id === inUse) return false;
        return run_config_id === null || !(await beatsDefault(services, db, task, run_config_id));
      },
      async propose({ id, run_config_id }, { db }) {
        const task = await tasks.get(db, id);
        const { name, default_run_config_id: current } = task;
        if (run_config_id === null) {
          return { summary: `Leave the task "${name}" without a default run config.`, spend: null };
        }
        const next = await runConfigs.get(db, run_config_id, id);
        const instead = current ? `, instead of "${(await runConfigs.get(db, current)).name}"` : "";
        const unproven = current && !(await beatsDefault(services, db, task, next.id));
        const caveat = unproven ? " No gain over that has been confirmed on test." : "";
        return { summary: `Make "${next.name}" the default run config of "${name}"${instead}.${caveat}`, spend: null };
      },
      async run({ id, run_config_id }, { tx, caller }) {
        const task = await tasks.setDefault(tx, id, run_config_id);
        if (run_config_id !== null) await runConfigs.get(tx, run_config_id, id);
        return { ...task, dataset: await datasets.describe(tx, id, caller) };
      },
    }),
  };
}
