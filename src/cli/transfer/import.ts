import { basename, parse, resolve } from "node:path";
import type { Client, Schemas } from "../../core/client.ts";
import { invalid } from "../../core/errors.ts";
import { clip, oneLine, plural } from "../../core/format.ts";
import type { Split } from "../../core/schemas.ts";
import type { ExpectedAs } from "../../core/transfer/imports.ts";
import { withClient } from "../connect.ts";
import { findingsOf } from "../findings.ts";
import { type DataFlags, type ReadFlags, readOptionsOf } from "../flags.ts";
import { allTasks, findNamed } from "../names.ts";
import { plain, plainJson } from "../terminal.ts";
import { checkFile, statReadable, uploadFile } from "../upload.ts";

export interface ImportFlags extends DataFlags, ReadFlags {
  task?: string;
  input?: string[];
  expected?: string;
  expectedAs?: ExpectedAs;
  idColumn?: string;
  output?: string;
  tagsColumn?: string;
  splitColumn?: string;
  ratingColumn?: string[];
  raterColumn?: string;
  compared?: string[];
  winnerColumn?: string;
  groupColumn?: string;
  split?: Split;
  tag?: string[];
  dryRun?: boolean;
  json?: boolean;
}

interface Outcome {
  json: object;
  lines: string[];
}

export async function runImport(path: string, flags: ImportFlags): Promise<void> {
  const isKiln = (await statReadable(path)).isDirectory() || basename(path) === "project.kiln";
  const { data: _, json, ...forFiles } = flags;
  if (isKiln && Object.keys(forFiles).length > 0)
    throw invalid("A Kiln project is imported whole, and takes only --data and --json.");
  if (!isKiln) await checkFile(path);
  const outcome = await withClient(flags, (client) =>
    isKiln ? importKiln(client, path) : importFile(client, path, flags),
  );
  console.log(json ? plainJson(outcome.json) : plain(outcome.lines.join("\n")));
}

async function importKiln(client: Client, path: string): Promise<Outcome> {
  const json = await client.call("import_kiln_project", { path: resolve(path) });
  const things = ["tasks", "items", "ratings", "prompts", "run_configs", "evals", "judges", "scores"] as const;
  const added = things.map((thing) => plural(json[thing], thing.slice(0, -1).replace("_", " ")));
  const leftOut = json.left_out.map(({ message, count }) => `  ${count} × ${message}`);
  return { json, lines: [`Added to the project "${json.project_name}": ${added.join(", ")}.`, ...leftOut] };
}

async function importFile(client: Client, path: string, flags: ImportFlags): Promise<Outcome> {
  const name = flags.task ?? parse(path).name;
  const task = findNamed("task", await allTasks(client), name);
  if (!task && /^task_[a-z\d]{12}$/.test(name)) throw invalid(`There is no task with the id ${name}.`);
  const { upload, isNew } = await uploadFile(client, path);
  let imported = false;
  try {
    const outcome = await importUpload(client, upload, task ?? { name }, flags);
    imported = !flags.dryRun;
    return outcome;
  } finally {
    // A command that imports nothing leaves no copy of the file behind.
    if (isNew && !imported) await client.call("delete_upload", { id: upload.id });
  }
}

/** A task without an id is made. */
async function importUpload(
  client: Client,
  upload: Schemas["Upload"],
  task: { id?: string; name: string },
  flags: ImportFlags,
): Promise<Outcome> {
  const column = (flag: string | undefined): string | null | undefined => (flag === "" ? null : flag);
  const { ratingColumn: ratings = [] } = flags;
  const request = {
    upload_id: upload.id,
    task_id: task.id,
    mapping: {
      input: flags.input,
      expected: column(flags.expected),
      expected_as: flags.expectedAs,
      id: column(flags.idColumn),
      output: column(flags.output),
      tags: column(flags.tagsColumn),
      split: column(flags.splitColumn),
      ...(ratings.length > 1 ? { rater_columns: ratings } : { rating: column(ratings[0]) }),
      rater: column(flags.raterColumn),
      compared: flags.compared?.includes("") ? null : flags.compared,
      winner: column(flags.winnerColumn),
      group: column(flags.groupColumn),
    },
    split: flags.split,
    ...readOptionsOf(flags),
  };

  if (flags.dryRun) {
    const json = await client.call("preview_import", request);
    const rows = json.rows.map(({ line, split, cells, chat }) => {
      const shown = cells.map((cell, at) =>
        chat && json.columns[at] === json.mapping.input[0]
          ? [chat.user, chat.answer ?? []].flat().map(briefly).join(" → ")
          : briefly(cell),
      );
      return `  ${line} (${split}): ${shown.join(" | ")}`;
    });
    const paths = json.paths?.length ? [`Paths inside them: ${json.paths.join(" | ")}`] : [];
    const summary = json.counts ? [`${json.file} has ${itemsIn(json.counts)}. None was added.`] : [];
    return { json, lines: [...summary, `Columns: ${json.columns.join(" | ")}`, ...rows, ...paths, ...detailsOf(json)] };
  }
  const json = await client.call("import_items", {
    ...request,
    new_task: task.id ? undefined : { name: task.name },
    tags: flags.tag,
  });
  const updated = json.updated ? [`Updated ${plural(json.updated, "item")}.`] : [];
  const present = json.already_present > 0 ? [`It had ${plural(json.already_present, "row")} already.`] : [];
  const summary = `Added ${itemsIn(json.counts)} to the ${task.id ? "" : "new "}task "${task.name}".`;
  return { json, lines: [summary, ...updated, ...present, ...detailsOf(json)] };
}

const briefly = (cell: string): string => clip(oneLine(cell), 40);

export const itemsIn = ({ total, train, val, test }: Schemas["SplitCounts"]): string =>
  `${plural(total, "item")}${total > 0 ? ` (${train} train, ${val} val, ${test} test)` : ""}`;

function detailsOf(outcome: Schemas["ImportResult" | "ImportPreview"]): string[] {
  const { mapping, repeated } = outcome;
  const { input, input_as: _, ...roles } = mapping;
  const mapped = Object.entries({ input: input.join(", "), ...roles }).filter(([, column]) => column !== null);
  return [
    `Mapping: ${mapped.map(([role, column]) => `${role} = ${[column].flat().join(", ")}`).join("; ")}`,
    ...(repeated > 0
      ? [`Kept ${plural(repeated, "row")} whose input is that of an earlier row, or a near copy of it.`]
      : []),
    ...findingsOf(outcome),
  ];
}
