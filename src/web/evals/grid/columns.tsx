import { Columns3 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { MOST_COLUMNS } from "../../../core/evals/results.ts";
import { Button } from "../../ui/button.tsx";
import { Checklist } from "../../ui/checklist.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { useQueryParams } from "../../ui/query-params.ts";
import { baselineOf, type Reading } from "../reading.ts";

const USUAL_COLUMNS = 8;

/** The run configs to show side by side: the chosen ones, or else the baseline and the newest. The baseline is first. */
export function columnsIn(params: URLSearchParams, reading: Reading): string[] {
  const baseline = baselineOf(reading);
  const all = reading.runConfigs.map(({ id }) => id).sort((a, b) => Number(b === baseline) - Number(a === baseline));
  const named = params.get("columns")?.split(",") ?? [];
  const chosen = all.filter((id) => named.includes(id)).slice(0, MOST_COLUMNS);
  return chosen.length > 0 ? chosen : all.filter((_, index) => index === 0 || index > all.length - USUAL_COLUMNS);
}

export const useColumns = (reading: Reading): string[] => columnsIn(useQueryParams()[0], reading);

export function ColumnsButton({ reading }: { reading: Reading }): ReactNode {
  const [, setParams] = useQueryParams();
  const shown = useColumns(reading);
  const [chosen, setChosen] = useState<string[] | null>(null);
  const { runConfigs } = reading;
  if (runConfigs.length < 2) return null;
  const every = runConfigs.slice(-MOST_COLUMNS).map(({ id }) => id);
  const full = chosen?.length === every.length;
  return (
    <>
      <Button icon={Columns3} className="ml-auto" onClick={() => setChosen(shown)}>
        {shown.length} of {runConfigs.length} run configs
      </Button>
      {chosen && (
        <FormDialog
          size="small"
          title="Choose the columns"
          submitLabel="Show"
          disabled={chosen.length === 0}
          onClose={() => setChosen(null)}
          onSubmit={() => {
            setParams({ columns: chosen.join() });
            setChosen(null);
          }}
        >
          <Checklist
            label="Run configs"
            entries={runConfigs}
            chosen={chosen}
            most={MOST_COLUMNS}
            onChange={setChosen}
            action={
              <Button small onClick={() => setChosen(full ? [] : every)}>
                {full ? "Select none" : "Select all"}
              </Button>
            }
          />
        </FormDialog>
      )}
    </>
  );
}
