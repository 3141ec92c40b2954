import { z } from "zod";
import { Id } from "../../core/ids.ts";
import { pageFrom, pageOf, paging } from "../../core/paging.ts";
import { Deleted, Name } from "../../core/schemas.ts";
import { Project } from "../../core/workspace/tasks.ts";
import { defineOperation, type Operations } from "../../operations/define.ts";
import type { Workspace } from "../index.ts";

const id = Id.describe("The project's id.");
const name = Name.describe("The project's name.");
const description = z.string().max(10_000).optional().describe("What it is for.");

export const projectOperations = ({ projects, tasks, sweep }: Workspace): Operations => ({
  list_projects: defineOperation({
    route: "GET /api/projects",
    summary: "List the projects. The first is the default one.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object(paging),
    output: pageOf(Project),
    run: async (page, { db }) => pageFrom(await projects.list(db), page),
  }),

  get_project: defineOperation({
    route: "GET /api/projects/{id}",
    summary: "Get a project.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ id }),
    output: Project,
    run: ({ id }, { db }) => projects.get(db, id),
  }),

  create_project: defineOperation({
    route: "POST /api/projects",
    summary: "Create a project, to hold tasks. A task that names none goes in the default project.",
    role: "member",
    agent: "allow",
    effect: "write",
    status: 201,
    input: z.object({ name, description }),
    output: Project,
    run: (project, { tx }) => projects.create(tx, project),
  }),

  update_project: defineOperation({
    route: "PATCH /api/projects/{id}",
    summary: "Change a project's name or description.",
    role: "member",
    agent: "deny",
    effect: "write",
    input: z.object({ id, name: name.optional(), description }),
    output: Project,
    run: ({ id, ...changes }, { tx }) => projects.update(tx, id, changes),
  }),

  delete_project: defineOperation({
    route: "DELETE /api/projects/{id}",
    summary: "Delete a project, with its tasks and all that they hold.",
    role: "member",
    agent: "deny",
    effect: "staged",
    input: z.object({ id }),
    output: Deleted,
    run: ({ id }, { commit }) =>
      commit(async (tx) => {
        for (const task of await tasks.list(tx, id)) await tasks.remove(tx, task.id);
        await projects.remove(tx, id);
        return { id };
      }).finally(sweep),
  }),
});
