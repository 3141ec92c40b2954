import { z } from "zod";
import { Id } from "../../core/ids.ts";
import { pageFrom, pageOf, paging } from "../../core/paging.ts";
import { Deleted } from "../../core/schemas.ts";
import { Upload } from "../../core/workspace/items.ts";
import { defineOperation, defineStream, type Operations } from "../../operations/define.ts";
import type { Workspace } from "../index.ts";

const id = Id.describe("The upload's id.");

export const uploadOperations = ({ uploads }: Workspace): Operations => ({
  upload_file: defineStream({
    route: "POST /api/uploads",
    summary: "Store a file of up to 1 GiB, to import it or to attach it to a message. The body is the file.",
    role: "member",
    agent: "deny",
    effect: "upload",
    status: 201,
    input: z.object({ name: z.string().trim().min(1).max(255).describe("The file's name, with its extension.") }),
    output: Upload,
    run: ({ name }, { file }) => uploads.store(name, file),
  }),

  list_uploads: defineOperation({
    route: "GET /api/uploads",
    summary: "List the files that the user has uploaded, newest first.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object(paging),
    output: pageOf(Upload),
    run: async (page, { db }) => pageFrom(await uploads.list(db), page),
  }),

  get_upload: defineOperation({
    route: "GET /api/uploads/{id}",
    summary: "Get an upload's name and size.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ id }),
    output: Upload,
    run: ({ id }, { db }) => uploads.get(db, id),
  }),

  delete_upload: defineOperation({
    route: "DELETE /api/uploads/{id}",
    summary: "Delete an uploaded file. Items that were imported from it stay.",
    role: "member",
    agent: "deny",
    effect: "staged",
    input: z.object({ id }),
    output: Deleted,
    async run({ id }) {
      await uploads.remove(id);
      return { id };
    },
  }),
});
