import { z } from "zod";
import { formatList } from "../../core/format.ts";
import { Id } from "../../core/ids.ts";
import { JsonObject } from "../../core/json.ts";
import { pageFrom, pageOf, paging } from "../../core/paging.ts";
import { Deleted, Name, type Proposal } from "../../core/schemas.ts";
import { PromptBody } from "../../core/workspace/prompts.ts";
import { type Task, TaskDetail } from "../../core/workspace/tasks.ts";
import { type Caller, projectOf } from "../../operations/caller.ts";
import { defineOperation, type Operations } from "../../operations/define.ts";
import type { Db } from "../../storage/store.ts";
import type { Workspace } from "../index.ts";

const id = Id.describe("The task's id.");
const name = Name.describe("The task's name.");
const fields = {
  instruction: PromptBody.optional().describe("What the model should do. It seeds the first prompt."),
  input_schema: JsonObject.nullish().describe("A JSON Schema for inputs."),
  output_schema: JsonObject.nullish().describe("A JSON Schema for outputs. Leave it out for plain text."),
};

const propose = (summary: string): Proposal => ({ summary, spend: null });

export function taskOperations({ tasks, datasets, sweep }: Workspace): Operations {
  const detail = async (db: Db, task: Task, caller: Caller): Promise<TaskDetail> => ({
    ...task,
    dataset: await datasets.describe(db, task.id, caller),
  });

  return {
    list_tasks: defineOperation({
      route: "GET /api/tasks",
      summary: "List tasks, oldest first, with their item counts and columns.",
      role: "member",
      agent: "allow",
      effect: "read",
      input: z.object({ project_id: Id.optional().describe("Only this project's tasks."), ...paging }),
      output: pageOf(TaskDetail),
      async run({ project_id, ...asked }, { db, caller }) {
        const page = pageFrom(await tasks.list(db, project_id), asked);
        return { ...page, items: await Promise.all(page.items.map((task) => detail(db, task, caller))) };
      },
    }),

    get_task: defineOperation({
      route: "GET /api/tasks/{id}",
      summary: "Get a task, with its item counts by split and the columns that a prompt can use.",
      role: "member",
      agent: "allow",
      effect: "read",
      input: z.object({ id }),
      output: TaskDetail,
      run: async ({ id }, { db, caller }) => detail(db, await tasks.get(db, id), caller),
    }),

    create_task: defineOperation({
      route: "POST /api/tasks",
      summary: "Create a task: one thing that a model should do, which will hold items, prompts and run configs.",
      role: "member",
      agent: "allow",
      effect: "staged",
      status: 201,
      input: z.object({
        project_id: Id.optional().describe("By default the conversation's project, or the first."),
        name,
        ...fields,
      }),
      output: TaskDetail,
      async run(task, { commit, caller }) {
        await tasks.checkSchemas(task);
        const placed = { ...task, project_id: projectOf(caller, task.project_id) };
        return commit(async (tx) => detail(tx, await tasks.create(tx, placed, caller), caller));
      },
    }),

    update_task: defineOperation({
      route: "PATCH /api/tasks/{id}",
      summary: "Change a task's name, instruction or schemas. Null removes a schema.",
      role: "member",
      agent: "approval",
      effect: "staged",
      input: z.object({ id, name: name.optional(), ...fields }),
      output: TaskDetail,
      // An output that breaks the schema fails, so a new one changes every score.
      alwaysAsk: async ({ id, output_schema }, { db }) =>
        output_schema !== undefined && (await tasks.get(db, id)).author.kind === "person",
      async propose({ id, ...changes }, { db }) {
        await tasks.checkSchemas(changes);
        const changed = formatList(Object.keys(changes).map((field) => field.replace("_", " ")));
        return propose(
          `Change ${changed ? `the ${changed}` : "nothing"} of the task "${(await tasks.get(db, id)).name}".`,
        );
      },
      async run({ id, ...changes }, { commit, caller }) {
        await tasks.checkSchemas(changes);
        return commit(async (tx) => detail(tx, await tasks.update(tx, id, changes), caller));
      },
    }),

    delete_task: defineOperation({
      route: "DELETE /api/tasks/{id}",
      summary: "Delete a task, with its items, prompts, run configs, evals and results.",
      role: "member",
      agent: "deny",
      effect: "staged",
      input: z.object({ id }),
      output: Deleted,
      run: ({ id }, { commit }) =>
        commit(async (tx) => {
          await tasks.remove(tx, id);
          return { id };
        }).finally(sweep),
    }),
  };
}
