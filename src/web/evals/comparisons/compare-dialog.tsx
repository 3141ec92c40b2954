import { type ReactNode, useState } from "react";
import { shownAs } from "../../../core/evals/figures.ts";
import { MOST_COLUMNS } from "../../../core/evals/results.ts";
import { useApiMutation } from "../../api/queries.ts";
import { Checklist } from "../../ui/checklist.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { asOptions, numberOrUnset, SelectField, TextField } from "../../ui/fields.tsx";
import { useQueryParams } from "../../ui/query-params.ts";
import { Notice } from "../../ui/states.tsx";
import { ALL_ITEMS, baselineOf, type Reading } from "../reading.ts";
import { SPLITS } from "../reading-bar.tsx";
import { likelySample, sampleFrom, sampleKey, sampleOptions, scoredIn } from "../samples.ts";

export function CompareDialog({ reading, onClose }: { reading: Reading; onClose(): void }): ReactNode {
  const { address, judge, score, scored } = reading;
  const [, setParams] = useQueryParams();
  const [splitName, setSplitName] = useState<(typeof SPLITS)[number]["value"]>(address.split ?? ALL_ITEMS);
  const [baselineId, setBaselineId] = useState(reading.baselineId);
  const [picked, setPicked] = useState<string[]>();
  const [sampleKeys, setSampleKeys] = useState({ [splitName]: sampleKey(address) });
  const [margin, setMargin] = useState("");
  const compare = useApiMutation("compare_run_configs", {
    inlineError: true,
    onSuccess({ id }) {
      onClose();
      setParams({ comparison: id });
    },
  });

  const split = splitName === ALL_ITEMS ? undefined : splitName;
  const runConfigs = scoredIn(scored, split);
  const sampling = sampleFrom(sampleKeys[splitName] ?? sampleKey(likelySample(scored, split)));
  const samples = sampleOptions(scored, split, sampling);
  const baseline_id = baselineOf({
    ...reading,
    runConfigs,
    baselineId: runConfigs.find(({ id }) => id === baselineId)?.id,
  });
  const others = runConfigs.filter(({ id }) => id !== baseline_id);
  const candidate_ids = (picked ? others.filter(({ id }) => picked.includes(id)) : others.slice(-1)).map(
    ({ id }) => id,
  );
  const inPercent = shownAs(score) === "pass_fail";

  function submit(): void {
    const points = numberOrUnset(margin);
    compare.mutate({
      ...address,
      ...sampling,
      split,
      baseline_id,
      candidate_ids,
      margin: points && points / (inPercent ? 100 : 1),
    });
  }

  return (
    <FormDialog
      title="Compare run configs"
      description={`On “${score.name}”, from the results that ${judge.name} has stored. No model is called.`}
      submitLabel="Compare"
      disabled={candidate_ids.length === 0}
      status={compare}
      onSubmit={submit}
      onClose={onClose}
    >
      <SelectField label="Split" value={splitName} options={SPLITS} onChange={setSplitName} />
      {samples.length > 1 && (
        <SelectField
          label="Sample"
          value={sampleKey(sampling)}
          options={samples}
          onChange={(key) => setSampleKeys({ ...sampleKeys, [splitName]: key })}
        />
      )}
      {others.length === 0 ? (
        <Notice>A comparison needs two run configs with results on these items. Run them first.</Notice>
      ) : (
        <>
          <SelectField
            label="Baseline"
            value={baseline_id ?? ""}
            options={asOptions(runConfigs)}
            onChange={setBaselineId}
          />
          <Checklist
            label="Candidates"
            entries={others}
            chosen={candidate_ids}
            most={MOST_COLUMNS}
            onChange={setPicked}
          />
          <TextField
            label={inPercent ? "Margin, in percentage points" : `Margin, in ${score.unit ?? "points"}`}
            optional
            hint="A loss this small still counts as being as good. Use it to test a cheaper model."
            type="number"
            min={0}
            max={inPercent ? 100 : undefined}
            step="any"
            value={margin}
            onChange={setMargin}
          />
        </>
      )}
    </FormDialog>
  );
}
