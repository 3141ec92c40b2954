import type { Mapping, ReadOptions } from "../../core/transfer/imports.ts";
import type { Json } from "../json.ts";

/** Hashes of an imported row: of its values and which copy of them it is, and of its ratings (0 for none). */
export type RowMark = [key: number, ratings: number];

export interface TransferTables {
  /** Which file went into which task. */
  imports: {
    task_id: string;
    /** That of its batch of items. */
    fingerprint: string;
    /** Stands for the file's bytes and its sheet. */
    source: string;
    /** Of the file, so that it can be deleted with its last task. Null where an earlier version imported it. */
    sha256: string | null;
    by_agent: 0 | 1;
    /** How rows became inputs, so that a row's item can be found again. Null where the inputs don't tell rows apart. */
    shape: Json<Pick<Mapping, "input" | "input_as">> | null;
  };
  /** The rows that each import brought or changed, whatever has become of their items. */
  imported_rows: {
    task_id: string;
    /** Counts from 1 in each task. */
    page: number;
    /** That of the import. */
    fingerprint: string;
    marks: Json<RowMark[]>;
  };
  /** The one way in which agents read a file, by the hash of its bytes. */
  file_readings: { sha256: string; options: Json<Omit<ReadOptions, "sheet">> };
}
