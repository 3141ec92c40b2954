import type { Output } from "../../core/workspace/outputs.ts";
import { toJson } from "../../storage/json.ts";
import type { CellError } from "../../storage/tables/results.ts";
import type { StoredItem } from "../../workspace/index.ts";
import { PREVIEW_LENGTH } from "../results/cells.ts";
import type { PaidRow } from "./paid.ts";
import type { NewCell } from "./runs.ts";
import type { Judged } from "./verdicts.ts";

export interface CellParts {
  item: Pick<StoredItem, "id" | "position" | "revision">;
  repeat: number;
  generation: number;
  answer?: { output: Output; paid?: PaidRow<"outputs"> };
  judged?: Judged;
  error?: CellError;
}

export function toCell({ item, repeat, generation, answer, judged, error }: CellParts): NewCell {
  const output = answer?.paid;
  const score = judged?.paid;
  const verdict = judged?.verdict;
  return {
    position: item.position,
    repeat,
    generation,
    item_id: item.id,
    item_revision: item.revision,
    output_key: output?.key ?? null,
    output_generation: output?.generation ?? null,
    score_key: score?.key ?? null,
    score_generation: score?.generation ?? null,
    preview: answer ? toJson(answer.output.text.slice(0, PREVIEW_LENGTH)) : null,
    scores: verdict ? toJson(verdict.scores) : null,
    reason: verdict?.reason ? toJson(verdict.reason) : null,
    error: error ? toJson(error) : null,
    cut_off: answer?.output.flaw?.kind === "truncated" ? 1 : 0,
    cost_usd: output ? output.cost_usd : 0,
    input_tokens: output?.input_tokens ?? 0,
    output_tokens: output?.output_tokens ?? 0,
    latency_ms: output?.latency_ms ?? null,
    judge_cost_usd: score ? score.cost_usd : 0,
  };
}
