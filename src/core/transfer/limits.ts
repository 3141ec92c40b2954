const MIB = 2 ** 20;

export const MAX_ROWS = 4_000_000;
export const MAX_COLUMNS = 1000;
export const MAX_COLUMN_NAME = 200;
export const MAX_ROW_BYTES = 8 * MIB;

/** JSON files, workbooks, Parquet files and Kiln projects are held in memory whole. CSV and JSON Lines are streamed, up to the limit of an upload. */
export const MAX_JSON_BYTES = 64 * MIB;
export const MAX_XLSX_BYTES = 32 * MIB;
export const MAX_XLSX_UNPACKED_BYTES = 128 * MIB;
export const MAX_PARQUET_BYTES = 256 * MIB;
export const MAX_KILN_BYTES = 512 * MIB;

export const inMib = (bytes: number): string => `${bytes / MIB} MiB`;
