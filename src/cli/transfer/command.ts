import { basename, resolve } from "node:path";
import { type Command, Option } from "commander";
import { invalid } from "../../core/errors.ts";
import { GridFilters } from "../../core/evals/grid-filters.ts";
import { Split } from "../../core/schemas.ts";
import { dataDirOf, existingDatabase } from "../data-folder.ts";
import { type DataFlags, expectedAsOption, noteRepeats, repeated, withReadFlags } from "../flags.ts";
import type { ExportFlags } from "./export.ts";
import type { ImportFlags } from "./import.ts";

export function addTransferCommands(program: Command): void {
  const importing = program
    .command("import")
    .description("add a CSV, TSV, xlsx, Parquet, JSON or JSON Lines file to a task, or import a Kiln project folder")
    .argument("<path>", "the file or folder")
    .option("--task <name>", "the task's name or id; a new name makes a task (default: the file's name)")
    .option("--input <column>", "a column of the input, or a path such as inputs.question; may repeat", repeated)
    .option("--expected <column>", 'the column with the right answer; "" for none, as for any column flag')
    .option("--output <column>", "the column with what your application answered")
    .option("--tags-column <column>", "the column with comma-separated tags")
    .option("--split-column <column>", "the column that says train, val or test")
    .option(
      "--rating-column <column>",
      "the column with a person's rating of the output; repeat it for a column for each rater",
      repeated,
    )
    .option("--rater-column <column>", "the column that names the rater, in a file with a row for each")
    .option("--compared <column>", "a column with one of several rival outputs; may repeat", repeated)
    .option("--winner-column <column>", "the column that says which of two such outputs a person preferred")
    .option("--group-column <column>", "the column, such as a customer, whose rows share a split and count once")
    .option(
      "--id-column <column>",
      'the column that names each row, so that a changed row updates its item; "" for none',
    )
    .addOption(expectedAsOption())
    .addOption(new Option("--split <split>", "put every row in this split").choices(Split.options))
    .option("--tag <tag>", "a tag for every item; may repeat", repeated)
    .option("--dry-run", "show what would be imported, and add no items")
    .option("--json", "print the outcome as JSON")
    .action(async (path: string, flags: ImportFlags) => (await import("./import.ts")).runImport(path, flags));
  noteRepeats(withReadFlags(importing), ["expected", "output", "rater-column", "group-column"]);

  program
    .command("export")
    .description("write items, results, a suite, a run config or a conversation to standard output or a file")
    .option("--task <name>", "a task's items, by name or id (default: the only task); narrows --eval and --run-config")
    .option("--eval <name>", "an eval's results, by name or id")
    .option("--run-config <name>", "a run config as JSON, by name or id; with --eval, only its results")
    .addOption(
      new Option("--conversation <id>", "a conversation as Markdown").conflicts([
        "task",
        "eval",
        "runConfig",
        "format",
        "split",
        ...GridFilters.keyof().options,
      ]),
    )
    .addOption(
      new Option("--format <format>", "of items, results or an eval (default: by the file's name, or csv)").choices([
        "csv",
        "jsonl",
        "xlsx",
        "junit",
        "suite",
      ]),
    )
    .addOption(new Option("--split <split>", "only this split").choices(Split.options))
    .option("--tag <tag>", "only items with this tag")
    .option("--search <text>", "only items or results that contain this text")
    .option("--label <label>", "with --eval, only items whose expected output is this label")
    .addOption(
      new Option("--only <kind>", "with --eval, only items that fail, have an error, or whose scores differ").choices(
        GridFilters.shape.only.unwrap().options,
      ),
    )
    .option("-o, --out <file>", "the file to write")
    .action(async (flags: ExportFlags) => (await import("./export.ts")).runExport(flags));

  program
    .command("backup")
    .description("copy the workspace to one file, without its keys; the server may go on running")
    .argument("<file>", "the file to write")
    .action(runBackup);
}

async function runBackup(file: string, flags: DataFlags): Promise<void> {
  if (process.env.WHETSTONE_DATABASE_URL) {
    throw invalid(
      `This workspace is in Postgres. Back it up with: pg_dump --format=custom --exclude-table-data=secrets --file=FILE "$WHETSTONE_DATABASE_URL"`,
    );
  }
  const database = await existingDatabase(dataDirOf(flags));
  const size = (await import("../../transfer/backup.ts")).backUp(database, resolve(file));
  console.log(`Wrote ${file} (${(size / 2 ** 20).toFixed(1)} MiB), without keys.`);
  console.log(`To restore, copy it into an empty folder as ${basename(database)}, and serve that folder with --data.`);
}
