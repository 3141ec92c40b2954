import { Tags } from "lucide-react";
import type { ReactNode } from "react";
import type { LabelResult } from "../../../core/evals/label-report.ts";
import { formatCount, formatPercent } from "../../../core/format.ts";
import { useApi } from "../../api/queries.ts";
import { paths } from "../../frame/paths.ts";
import { useQueryParams } from "../../ui/query-params.ts";
import { EmptyState, Loaded } from "../../ui/states.tsx";
import { useColumns } from "../grid/columns.tsx";
import { type Reading, sharedParams } from "../reading.ts";
import { ConfusionMatrix } from "./confusion-matrix.tsx";

/** Macro F1 for each run config, and one's figures for each label beside its confusion matrix. */
export function LabelReport({ reading }: { reading: Reading }): ReactNode {
  const [params, setParams] = useQueryParams();
  const query = useApi("get_label_report", { ...reading.address, run_config_ids: useColumns(reading) });
  return (
    <Loaded query={query}>
      {({ task_id, eval_id, results }) => {
        const shown = results.find(({ run_config_id }) => run_config_id === params.get("of")) ?? results.at(-1);
        if (!shown || results.every(({ labels }) => labels.every(({ expected }) => expected <= 1))) {
          return (
            <EmptyState icon={Tags} title="No labels to count">
              A label is a short expected output, such as a category, that several scored items share.
            </EmptyState>
          );
        }
        // An empty parameter is dropped from the address, and the server trims a label.
        const itemsOf = (label: string, answered: string): string =>
          paths.eval(task_id, eval_id, "items", {
            ...sharedParams(params),
            columns: shown.run_config_id,
            label: label || " ",
            answered: answered || " ",
          });
        return (
          <>
            <div className="flex flex-wrap gap-2 px-6 pb-3">
              {results.map((result) => (
                <MacroF1
                  key={result.run_config_id}
                  result={result}
                  isShown={result === shown}
                  onShow={() => setParams({ of: result.run_config_id })}
                />
              ))}
            </div>
            <ConfusionMatrix result={shown} itemsOf={itemsOf} />
          </>
        );
      }}
    </Loaded>
  );
}

function MacroF1({ result, isShown, onShow }: { result: LabelResult; isShown: boolean; onShow(): void }): ReactNode {
  const { run_config_name, macro_f1, ci95, outputs } = result;
  return (
    <button
      type="button"
      aria-pressed={isShown}
      className={`panel flex max-w-72 min-w-48 cursor-pointer flex-col px-3 py-2 text-left tabular-nums ${isShown ? "border-primary!" : ""}`}
      onClick={onShow}
    >
      <span className="max-w-full truncate font-medium">{run_config_name}</span>
      <span>
        <span className="text-lg font-semibold">{formatPercent(macro_f1)}</span> macro F1
      </span>
      <span className="text-xs text-muted">
        {ci95 && `${formatPercent(ci95[0])} to ${formatPercent(ci95[1])}, over `}
        {formatCount(outputs)} outputs
      </span>
    </button>
  );
}
