import { Columns2 } from "lucide-react";
import type { ReactNode } from "react";
import { describeBiases, describePairs, formatInterval, formatMean } from "../../../core/evals/figures.ts";
import { type JudgedPair, PairFilter } from "../../../core/evals/pairs.ts";
import { pairwiseIn } from "../../../core/judges/index.ts";
import { skipToken, useApi, useApiMutation, useApiPages, useExtra } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { asOptions, Segmented, Select } from "../../ui/fields.tsx";
import { IntervalBar } from "../../ui/interval-bar.tsx";
import { Facts, Scroller } from "../../ui/page.tsx";
import { useQueryParams } from "../../ui/query-params.ts";
import { ShowMore } from "../../ui/show-more.tsx";
import { EmptyState, Loaded } from "../../ui/states.tsx";
import type { Reading } from "../reading.ts";
import { PairCard, type SideNames } from "./pair-card.tsx";

const PAGE_SIZE = 10;

const FILTERS = [
  { value: "", label: "All" },
  { value: "wins", label: "Wins" },
  { value: "losses", label: "Losses" },
  { value: "ties", label: "Ties" },
  { value: "order_decided", label: "The order decided" },
] as const;

/** A candidate's outputs beside those of the pairwise judge's baseline. */
export function PairsView({ reading }: { reading: Reading }): ReactNode {
  const { task, judge, runConfigs } = reading;
  const { score: _, ...address } = reading.address;
  const [params, setParams] = useQueryParams();
  const baselineId = pairwiseIn(judge.judge)?.baseline_id;
  const baseline = useExtra(useApi("get_run_config", baselineId ? { id: baselineId } : skipToken));
  const candidates = runConfigs.filter(({ id }) => id !== baselineId);
  const candidate = candidates.find(({ id }) => id === params.get("candidate")) ?? candidates.at(-1);
  const only = PairFilter.safeParse(params.get("only")).data;
  const request = candidate && { ...address, run_config_id: candidate.id, only, limit: PAGE_SIZE };
  const pages = useApiPages("list_pairs", request ?? skipToken);
  if (!candidate) {
    return (
      <EmptyState icon={Columns2} title="Nothing to compare yet">
        Only the baseline has been run here. Run another run config to see the two side by side.
      </EmptyState>
    );
  }
  const names = { baseline: `${baseline?.name ?? ""} (baseline)`, candidate: candidate.name };

  return (
    <Scroller className="gap-4!">
      <div className="flex flex-wrap items-center gap-x-5 gap-y-2">
        <Select
          aria-label="Candidate"
          className="w-auto max-w-72"
          value={candidate.id}
          options={asOptions(candidates)}
          onChange={(id) => setParams({ candidate: id })}
        />
        <Segmented<PairFilter | "">
          label="Show"
          value={only ?? ""}
          options={FILTERS}
          onChange={(value) => setParams({ only: value })}
        />
      </div>
      <WinRate reading={reading} candidateId={candidate.id} />
      <Loaded query={pages}>
        {(loaded) => {
          const pairs = loaded.flatMap(({ items }) => items);
          if (pairs.length === 0) return <p className="text-muted">There is no such pair.</p>;
          return pairs.map((pair) => (
            <PairCard
              key={`${pair.item_id} ${pair.repeat}`}
              taskId={task.id}
              pair={pair}
              names={names}
              choice={pair.output !== pair.baseline_output && <Choice pair={pair} names={names} />}
            />
          ));
        }}
      </Loaded>
      <ShowMore pages={pages} />
    </Scroller>
  );
}

function WinRate({
  reading: { evaluation, address },
  candidateId,
}: {
  reading: Reading;
  candidateId: string;
}): ReactNode {
  const score = evaluation.scores.find(({ format }) => format === "win_rate");
  const results = useExtra(useApi("get_results", { ...address, score: score?.key, run_config_ids: [candidateId] }));
  const { mean = null, ci95 = null, pairwise, errors = 0 } = results?.results[0] ?? {};
  if (!score || !pairwise || mean === null) return null;
  const { order, length } = describeBiases(pairwise);
  const interval = `95% interval ${formatInterval(score, ci95)}`;
  const winRate = (
    <div className="flex flex-wrap items-center gap-x-3 tabular-nums">
      <span className="font-semibold">{formatMean(score, mean)}</span>
      <span className="text-muted">{interval}. A tie counts as half.</span>
      <div className="w-48">
        <IntervalBar label={interval} value={mean} interval={ci95} min={0} max={1} reference={0.5} />
      </div>
    </div>
  );
  const record = `${describePairs(pairwise)}${errors > 0 ? ` Errors, which are under Items: ${errors}.` : ""}`;
  return (
    <div className="panel p-4">
      <Facts facts={{ "Win rate": winRate, Record: record, Order: order, Length: length }} />
    </div>
  );
}

const CHOICES = [
  ["baseline", "a"],
  ["tie", "tie"],
  ["candidate", "b"],
] as const;

/** Pressing the chosen one again takes the choice back. */
function Choice({
  pair: { item_id, baseline_output, output, preferred },
  names,
}: {
  pair: JudgedPair;
  names: SideNames;
}): ReactNode {
  const choose = useApiMutation("set_preference");
  return (
    <fieldset
      aria-label="Which do you find better?"
      className="flex flex-wrap items-center justify-center gap-2 border-t border-line pt-3"
    >
      <span className="text-muted">Which do you find better?</span>
      {CHOICES.map(([side, winner]) => (
        <Button
          key={side}
          small
          variant={preferred === side ? "primary" : "plain"}
          aria-pressed={preferred === side}
          className="max-w-56"
          onClick={() =>
            choose.mutate({
              item_id,
              output_a: baseline_output,
              output_b: output,
              winner: preferred === side ? null : winner,
            })
          }
        >
          <span className="truncate">{side === "tie" ? "Neither" : names[side]}</span>
        </Button>
      ))}
    </fieldset>
  );
}
