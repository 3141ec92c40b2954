import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Leaderboard } from "../../../core/evals/comparisons.ts";
import { describeScale, explainCutOff } from "../../../core/evals/figures.ts";
import { plural } from "../../../core/format.ts";
import { useApi, useApiList, useExtra } from "../../api/queries.ts";
import { paths } from "../../frame/paths.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Scroller } from "../../ui/page.tsx";
import { useQueryParams } from "../../ui/query-params.ts";
import { Loaded, Notice } from "../../ui/states.tsx";
import { type Reading, sharedParams } from "../reading.ts";
import { likelySample, sampleParams, scoredIn } from "../samples.ts";
import { AllScores } from "./all-scores.tsx";
import { CostChart } from "./cost-chart.tsx";
import { FormNotice } from "./form-notice.tsx";
import { LineageChart } from "./lineage-chart.tsx";
import { Reliability } from "./reliability.tsx";
import { rowsOf } from "./rows.ts";
import { Standings } from "./standings.tsx";

const FIRST_ROWS = 8;

export function LeaderboardView({ reading }: { reading: Reading }): ReactNode {
  const query = useApi(
    "get_leaderboard",
    { ...reading.address, baseline_id: reading.baselineId },
    { keepPrevious: true },
  );
  return (
    <Loaded query={query}>
      {(board) => (
        <Scroller busy={query.isPlaceholderData}>
          <MoreOnTest reading={reading} />
          <Ranked board={board} />
          {board.results.length > 1 && (
            <div className="grid gap-6 @4xl:grid-cols-2">
              <LineageChart board={board} rows={rowsOf(board)} />
              <CostChart score={board.score} rows={rowsOf(board)} />
            </div>
          )}
        </Scroller>
      )}
    </Loaded>
  );
}

/** An optimisation's winner is run only on test, so the split that the page opens on may lack it. */
function MoreOnTest({ reading: { task, evaluation, scored, runConfigs } }: { reading: Reading }): ReactNode {
  const [params] = useQueryParams();
  const missing = scoredIn(scored, "test").filter(({ id }) => !runConfigs.some((shown) => shown.id === id));
  if (missing.length === 0) return null;
  const onTest = { ...sharedParams(params), split: "test", ...sampleParams(likelySample(scored, "test")) };
  return (
    <Notice>
      The test split has results for{" "}
      <Link href={paths.eval(task.id, evaluation.id, "", onTest)} className="text-link">
        {plural(missing.length, "more run config")}
      </Link>
      .
    </Notice>
  );
}

/** A long table is cut to its best rows and the baseline, so that the charts stay within reach. */
function Ranked({ board }: { board: Leaderboard }): ReactNode {
  const [params] = useQueryParams();
  const [whole, setWhole] = useState(false);
  const kept = [board.baseline_id, params.get("open")];
  const results = board.results.filter(
    ({ run_config_id }, index) => whole || index < FIRST_ROWS || kept.includes(run_config_id),
  );
  return (
    <div className="flex flex-col gap-3">
      <Caveat board={board} />
      {board.score.type === "number" && (
        <p className="text-muted">
          {board.score.name}: {describeScale(board.score)}.
        </p>
      )}
      {results
        .filter((result) => result.cut_off_blocks_verdict)
        .map((result) => (
          <Notice key={result.run_config_id} tone="warning">
            No verdict: {explainCutOff(result)}
          </Notice>
        ))}
      <FormNotice board={board} />
      <Standings board={{ ...board, results }} />
      {(whole || results.length < board.results.length) && (
        <Button className="self-center" onClick={() => setWhole(!whole)}>
          {whole ? "Show fewer" : `Show all ${board.results.length}`}
        </Button>
      )}
      <Reliability results={results} />
      <div className="mt-3 empty:hidden">
        <AllScores board={{ ...board, results }} />
      </div>
    </div>
  );
}

/** What the verdicts in this split are worth. */
function Caveat({ board }: { board: Leaderboard }): ReactNode {
  const { task_id, eval_id, split, sample, exploratory, comparisons } = board;
  const [params] = useQueryParams();
  const looks = useExtra(useApiList("list_test_looks", { task_id })) ?? [];
  const lookCount = Math.max(0, ...looks.map(({ look }) => look));
  if (comparisons.length === 0)
    return <p className="text-muted">Run another run config to compare it with this one.</p>;
  // A candidate with no verdict was not tested, and so raises nobody's bar.
  const tested = comparisons.filter(({ verdict }) => verdict !== null).length;
  const corrected = tested > 1 && `Verdicts are corrected for comparing ${plural(tested, "candidate")}.`;
  return (
    <p className="text-muted">
      {exploratory && (
        <>
          <Badge className="mr-2">Exploratory</Badge>
          Candidates are picked on {split}, so only test can confirm a gain.{" "}
        </>
      )}
      {split === null &&
        `These are ${sample ? "drawn from " : ""}all the items, with those that prompts were tuned on. Only test can confirm a gain. `}
      {split === "test" && "Each candidate is paired with the baseline, item by item, on held-out items. "}
      {corrected}
      {split === "test" && lookCount > 0 && (
        <>
          {" "}
          Agents have taken {plural(lookCount, "look")} at test, which only{" "}
          <Link href={paths.eval(task_id, eval_id, "comparisons", sharedParams(params))} className="text-link">
            their own comparisons
          </Link>{" "}
          correct for.
        </>
      )}
    </p>
  );
}
