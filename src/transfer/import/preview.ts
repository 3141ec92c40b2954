import { clip } from "../../core/format.ts";
import type { ImportPreview, Mapping } from "../../core/transfer/imports.ts";
import { inputGist } from "../../core/workspace/template.ts";
import { linksOf } from "../../workspace/items/batch.ts";
import { createPlacements } from "../../workspace/items/placement.ts";
import { textOf } from "../read/cells.ts";
import { cellAt, collectPaths } from "../read/paths.ts";
import type { Row } from "../read/table.ts";
import { createFindings } from "./findings.ts";
import { mappedColumns } from "./mapping.ts";
import { type ImportPlan, SEPARATED } from "./plan.ts";
import { inputOf } from "./to-item.ts";

const CELL_CHARACTERS = 300;

function chatIn(row: Row, mapping: Mapping): ImportPreview["rows"][number]["chat"] {
  const made = inputOf(row, mapping, true);
  if (typeof made === "string" || !made.chat) return undefined;
  const { turns, answer } = made.chat;
  return {
    turns: turns.length,
    user: clip(inputGist(turns), CELL_CHARACTERS),
    answer: answer ? clip(answer.text, CELL_CHARACTERS) : null,
  };
}

export async function preview(
  plan: ImportPlan,
  { scan, rows: wanted }: { scan: "whole" | "start"; rows: number },
): Promise<ImportPreview> {
  const { file, format, workbook } = plan.table;
  const columns = [...new Set([...plan.table.columns, ...mappedColumns(plan.mapping)])];
  const paths = new Set<string>();
  const rows: ImportPreview["rows"] = [];
  const counts = { total: 0, train: 0, val: 0, test: 0 };
  const placements = createPlacements();
  let repeated = 0;
  const separated = createFindings();

  for await (const batch of plan.batches) {
    for (const { row, item, sealed, split: own } of batch) {
      const links = { cluster: item.cluster, ...linksOf(item) };
      const relatives = placements.of(links);
      const split = item.split ?? relatives[0]?.split ?? own;
      counts.total += 1;
      counts[split] += 1;
      if (sealed) continue;
      repeated += Number(placements.hasCopy(links));
      placements.add(links, { split, bucket: 0 });
      if (relatives.some((relative) => relative.split !== split)) separated.add(SEPARATED, row.line);
      if (rows.length >= wanted) continue;
      collectPaths(row, paths);
      rows.push({
        line: row.line,
        split,
        cells: columns.map((column) => clip(textOf(cellAt(row, column)), CELL_CHARACTERS)),
        chat: chatIn(row, plan.mapping),
      });
    }
    if (scan === "start") break;
  }

  const { skipped, warnings } = plan.findings();
  return {
    file,
    format,
    sheets: workbook?.sheets ?? [],
    sheet: workbook?.sheet ?? null,
    columns,
    ...(paths.size > 0 && { paths: [...paths].filter((path) => !columns.includes(path)) }),
    mapping: plan.mapping,
    counts: scan === "whole" ? counts : null,
    repeated,
    rows,
    skipped,
    warnings: [...warnings, ...separated.list()],
  };
}
