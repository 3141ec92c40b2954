import type { Mapping, ReadOptions } from "../../core/transfer/imports.ts";
import type { Json } from "../json.ts";

export interface TransferTables {
  /** Which file went into which task. */
  imports: {
    task_id: string;
    /** That of its batch of items. */
    fingerprint: string;
    /** Stands for the file's bytes and its sheet. */
    source: string;
    by_agent: 0 | 1;
    /** How rows became inputs, so that a row's item can be found again. Null where the inputs don't tell rows apart. */
    shape: Json<Pick<Mapping, "input" | "input_as">> | null;
  };
  /** The one way in which agents read a file, by the hash of its bytes. */
  file_readings: { sha256: string; options: Json<Omit<ReadOptions, "sheet">> };
}
