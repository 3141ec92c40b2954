import { z } from "zod";
import { Id } from "../../core/ids.ts";
import { pageFrom, pageOf, paging } from "../../core/paging.ts";
import { Deleted, Name } from "../../core/schemas.ts";
import { Mask, TraceKey, TraceSettings } from "../../core/traces/settings.ts";
import { defineOperation, type Operations } from "../../operations/define.ts";
import type { Db } from "../../storage/store.ts";
import type { Traces } from "../index.ts";
import { createMasker } from "../mask.ts";
import { readStore, saveSettings } from "../stores.ts";
import { project_id } from "./read.ts";

export function traceSettingsOperations({ workspace: { projects }, keys, upkeep }: Traces): Operations {
  /** Before there is any project, one that holds nothing. */
  const idOf = async (db: Db, id: string | undefined): Promise<string> => (await projects.find(db, id))?.id ?? "";

  return {
    get_trace_settings: defineOperation({
      route: "GET /api/trace_settings",
      summary: "Get a project's retention limits and masks for traces, and the share that is held back from agents.",
      role: "member",
      agent: "deny",
      effect: "read",
      input: z.object({ project_id }),
      output: TraceSettings,
      run: async ({ project_id }, { db }) => (await readStore(db, await idOf(db, project_id))).settings,
    }),

    update_trace_settings: defineOperation({
      route: "PATCH /api/trace_settings",
      summary:
        "Change them. Traces past a lower limit are deleted at once. Masks and the share apply to what arrives later.",
      role: "owner",
      agent: "deny",
      effect: "staged",
      input: z.object({ project_id, ...TraceSettings.partial().shape }),
      output: TraceSettings,
      async run({ project_id, ...changes }, { commit }) {
        await createMasker(changes.masks ?? []);
        const settings = await commit(async (tx) =>
          saveSettings(tx, (await projects.resolve(tx, project_id)).id, changes),
        );
        await upkeep.run();
        return settings;
      },
    }),

    try_trace_masks: defineOperation({
      route: "POST /api/trace_settings/try",
      summary: "Show what masks would make of a text. Nothing is stored.",
      role: "owner",
      agent: "deny",
      effect: "read",
      input: z.object({
        masks: z.array(Mask).max(20).describe("The masks."),
        text: z.string().max(10_000).describe("A sample."),
      }),
      output: z.object({ text: z.string().describe("The sample as it would be stored.") }),
      run: async ({ masks, text }) => ({ text: (await createMasker(masks)).text(text) }),
    }),

    create_trace_key: defineOperation({
      route: "POST /api/trace_keys",
      summary: "Make a key that can send traces to a project, and do nothing else.",
      role: "owner",
      agent: "deny",
      effect: "write",
      status: 201,
      input: z.object({ project_id, name: Name.default("My app").describe("What it is for.") }),
      output: TraceKey.extend({ key: z.string().describe("The key, which is shown only this once.") }),
      run: async ({ project_id, name }, { tx }) => keys.create(tx, (await projects.resolve(tx, project_id)).id, name),
    }),

    list_trace_keys: defineOperation({
      route: "GET /api/trace_keys",
      summary: "List a project's keys for sending traces, without the keys themselves.",
      role: "member",
      agent: "deny",
      effect: "read",
      input: z.object({ project_id, ...paging }),
      output: pageOf(TraceKey),
      run: async ({ project_id, ...page }, { db }) => pageFrom(await keys.list(db, await idOf(db, project_id)), page),
    }),

    delete_trace_key: defineOperation({
      route: "DELETE /api/trace_keys/{id}",
      summary: "Revoke a key for sending traces. The traces that it sent stay.",
      role: "owner",
      agent: "deny",
      effect: "write",
      input: z.object({ id: Id.describe("The key's id.") }),
      output: Deleted,
      async run({ id }, { tx }) {
        await keys.remove(tx, id);
        return { id };
      },
    }),
  };
}
