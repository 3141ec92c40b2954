import type { Json } from "../json.ts";

export interface SuitesTables {
  /** The tasks whose items follow a suite. */
  suites: {
    task_id: string;
    /** Its file's full path. With `name`, it tells the suite from every other. */
    source: Json<string>;
    name: Json<string>;
    /** Its first target when it was last applied. */
    run_config_id: string | null;
    /** The task that keeps people's work on items which the suite no longer has. It may have been deleted. */
    set_aside_task_id: string | null;
  };
  /** The row that an item was made of. */
  suite_rows: {
    item_id: string;
    row_key: Json<string>;
    /** Of all that the row said. */
    fingerprint: string;
    /** An item that is past this has been edited in the workbench. */
    item_revision: number;
  };
}
