import { z } from "zod";
import { Id } from "../../core/ids.ts";
import { pageFrom, pageOf, paging } from "../../core/paging.ts";
import { Deleted } from "../../core/schemas.ts";
import { App, AppDefinition } from "../../core/workspace/apps.ts";
import { ToolSecrets } from "../../core/workspace/tools.ts";
import type { Caller } from "../../operations/caller.ts";
import { defineOperation, type Operations } from "../../operations/define.ts";
import { isUsableBy } from "../apps/apps.ts";
import type { Workspace } from "../index.ts";

const id = Id.describe("The app's id.");

/** An address or a command line may hold a credential. */
const shownTo = ({ rights }: Caller, app: App): App =>
  rights.configureEndpoints ? app : { ...app, program: null, secret_names: [] };

export const appOperations = ({ apps }: Workspace): Operations => ({
  list_apps: defineOperation({
    route: "GET /api/apps",
    summary: "List the user's own applications that run configs can call. An agent sees those that are open to it.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object(paging),
    output: pageOf(App),
    async run(page, { db, caller }) {
      const usable = (await apps.list(db)).filter((app) => isUsableBy(app, caller));
      return pageFrom(
        usable.map((app) => shownTo(caller, app)),
        page,
      );
    },
  }),

  get_app: defineOperation({
    route: "GET /api/apps/{id}",
    summary: "Get an app, with the starting text of each of its named prompts.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ id }),
    output: App,
    run: async ({ id }, { db, caller }) => shownTo(caller, await apps.requireUsable(db, id, caller)),
  }),

  create_app: defineOperation({
    route: "POST /api/apps",
    summary: "Set up an app: an HTTP endpoint, a function or a command. Nothing is started or contacted yet.",
    role: "owner",
    agent: "deny",
    effect: "write",
    status: 201,
    input: z.object(AppDefinition.shape),
    output: App,
    run: (definition, { tx }) => apps.create(tx, definition),
  }),

  update_app: defineOperation({
    route: "PATCH /api/apps/{id}",
    summary: "Change an app. What is left out is kept. Its run configs keep their prompts and their version.",
    role: "owner",
    agent: "deny",
    effect: "write",
    input: z.object({
      id,
      ...AppDefinition.shape,
      program: AppDefinition.shape.program.optional().describe("How it is called."),
      secrets: z
        .record(ToolSecrets.keyType, ToolSecrets.valueType.nullable())
        .optional()
        .describe("Secrets to add or replace. Null removes one, and the others are kept."),
    }),
    output: App,
    run: ({ id, ...changes }, { tx }) => apps.update(tx, id, changes),
  }),

  delete_app: defineOperation({
    route: "DELETE /api/apps/{id}",
    summary: "Delete an app and its secrets. Its run configs keep their results, but can't run again.",
    role: "owner",
    agent: "deny",
    effect: "write",
    input: z.object({ id }),
    output: Deleted,
    async run({ id }, { tx }) {
      await apps.remove(tx, id);
      return { id };
    },
  }),
});
