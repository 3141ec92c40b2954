import { openAsBlob, type Stats } from "node:fs";
import { access, constants, stat } from "node:fs/promises";
import { basename } from "node:path";
import type { Client, Schemas } from "../core/client.ts";
import { codeOf, invalid } from "../core/errors.ts";
import { checkUploadSize } from "../core/limits.ts";

export async function statReadable(path: string): Promise<Stats> {
  try {
    await access(path, constants.R_OK);
  } catch (error) {
    throw invalid(
      codeOf(error) === "ENOENT"
        ? `There is no file or folder ${path}.`
        : `${path} can't be read. Check its permissions.`,
    );
  }
  return stat(path);
}

export async function checkFile(path: string): Promise<void> {
  const info = await statReadable(path);
  if (info.isDirectory()) throw invalid(`${path} is a folder. Name a file in it.`);
  if (!info.isFile()) throw invalid(`${path} is a pipe or a device. Save its content to a file first.`);
  checkUploadSize(path, info.size);
}

export interface Uploaded {
  upload: Schemas["Upload"];
  isNew: boolean;
}

/** The same file again gives the earlier upload, which a conversation may have attached. */
export const uploadFile = async (client: Client, path: string): Promise<Uploaded> =>
  uploadBlob(client, basename(path), await openAsBlob(path));

export async function uploadBlob(client: Client, name: string, file: Blob): Promise<Uploaded> {
  const startedAt = Date.now();
  const upload = await client.call("upload_file", { name }, { file });
  return { upload, isNew: upload.created_at >= startedAt };
}
