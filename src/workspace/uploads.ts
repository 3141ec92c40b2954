import { createHash } from "node:crypto";
import { sql } from "kysely";
import { conflict, notFound } from "../core/errors.ts";
import { newId } from "../core/ids.ts";
import { checkUploadSize } from "../core/limits.ts";
import type { Upload } from "../core/workspace/items.ts";
import type { Platform } from "../platform/platform.ts";
import { yieldBetween } from "../platform/yield-between.ts";
import { fromJson, toJson } from "../storage/json.ts";
import type { Db, Tx } from "../storage/store.ts";
import type { Tables } from "../storage/tables/index.ts";
import type { Sweeper } from "./sweep.ts";

const CHUNK_BYTES = 2 ** 20;
/** A chunk is read in pieces, since most readers want only the start of a file. */
const PIECE_BYTES = CHUNK_BYTES / 4;

type UploadRow = Tables["uploads"];
type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

const toUpload = ({ id, name, size, sha256, touched_at }: UploadRow): Upload => ({
  id,
  name: fromJson(name),
  size,
  sha256,
  created_at: touched_at,
});

const published = (db: Db) => db.selectFrom("uploads").selectAll().where("state", "=", "published");

/** Files live in the database, so that any machine can read them and a backup holds them. */
export function createUploads({ store, clock }: Platform, sweeper: Sweeper) {
  async function get(db: Db, id: string): Promise<Upload> {
    const row = await published(db).where("id", "=", id).executeTakeFirst();
    if (!row) throw notFound("upload", id);
    return toUpload(row);
  }

  async function update(tx: Tx, id: string, changes: Partial<UploadRow>): Promise<UploadRow> {
    const row = await tx
      .updateTable("uploads")
      .set({ ...changes, touched_at: clock.now() })
      .where("id", "=", id)
      .where("state", "=", "staged")
      .returningAll()
      .executeTakeFirst();
    if (!row) throw conflict("This upload stalled and was cancelled. Upload the file again.");
    return row;
  }

  async function receive(upload_id: string, name: string, file: Bytes): Promise<Pick<Upload, "size" | "sha256">> {
    const hash = createHash("sha256");
    let size = 0;
    for await (const bytes of yieldBetween(inChunks(file))) {
      const number = size / CHUNK_BYTES;
      size += bytes.length;
      checkUploadSize(name, size);
      hash.update(bytes);
      await store.write(async (tx) => {
        await update(tx, upload_id, { size });
        await tx.insertInto("upload_chunks").values({ upload_id, number, bytes }).execute();
      });
    }
    return { size, sha256: hash.digest("hex") };
  }

  /** It uses the reserve, since an upload that has filled the disk must be able to go. */
  async function discard(id: string, state: UploadRow["state"]): Promise<void> {
    await store.space.withReserve(() =>
      store.write((tx) =>
        tx.updateTable("uploads").set({ state: "discarded" }).where("id", "=", id).where("state", "=", state).execute(),
      ),
    );
  }

  return {
    get,

    list: async (db: Db): Promise<Upload[]> =>
      (await published(db).orderBy("touched_at", "desc").orderBy("name").orderBy("sha256").execute()).map(toUpload),

    /** The same bytes under the same name give the earlier upload. */
    async store(name: string, file: Bytes): Promise<Upload> {
      const row: UploadRow = {
        id: newId("upload"),
        state: "staged",
        name: toJson(name),
        size: 0,
        sha256: "",
        touched_at: clock.now(),
      };
      await store.write((tx) => tx.insertInto("uploads").values(row).execute());
      try {
        const content = await receive(row.id, name, file);
        const same = await published(store.db)
          .where("sha256", "=", content.sha256)
          .where("name", "=", row.name)
          .executeTakeFirst();
        return toUpload(same ?? (await store.write((tx) => update(tx, row.id, { ...content, state: "published" }))));
      } finally {
        await discard(row.id, "staged");
        sweeper.hurry();
      }
    },

    async *read(id: string): AsyncGenerator<Uint8Array> {
      const { size } = await get(store.db, id);
      const chunks = store.db.selectFrom("upload_chunks").where("upload_id", "=", id);
      for await (const index of yieldBetween(Array(Math.ceil(size / PIECE_BYTES)).keys())) {
        const start = index * PIECE_BYTES;
        const piece = await chunks
          .select(sql<Uint8Array>`substr(bytes, ${(start % CHUNK_BYTES) + 1}, ${PIECE_BYTES})`.as("bytes"))
          .where("number", "=", Math.floor(start / CHUNK_BYTES))
          .executeTakeFirst();
        if (!piece) throw notFound("upload", id);
        yield piece.bytes;
      }
    },

    async remove(id: string): Promise<void> {
      await get(store.db, id);
      await discard(id, "published");
      await sweeper.sweep();
    },
  };
}

/** Every chunk but the last is full. They share one buffer, so each must be stored before the next is asked for. */
async function* inChunks(file: Bytes): AsyncGenerator<Buffer> {
  const chunk = Buffer.alloc(CHUNK_BYTES);
  let filled = 0;
  for await (let piece of file) {
    while (filled + piece.length >= CHUNK_BYTES) {
      const room = CHUNK_BYTES - filled;
      chunk.set(piece.subarray(0, room), filled);
      yield chunk;
      [piece, filled] = [piece.subarray(room), 0];
    }
    chunk.set(piece, filled);
    filled += piece.length;
  }
  if (filled > 0) yield chunk.subarray(0, filled);
}
