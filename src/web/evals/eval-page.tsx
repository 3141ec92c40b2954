import { Download, FileCode, Pencil, Play, Scale, Trash2, WandSparkles } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Redirect } from "wouter";
import type { Eval, EvalConfig } from "../../core/evals/evals.ts";
import { describeItems } from "../../core/evals/figures.ts";
import { isFiltered } from "../../core/evals/grid-filters.ts";
import { isPractice } from "../../core/models/practice.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { download } from "../api/client.ts";
import { skipToken, useApi, useApiList, useExtra } from "../api/queries.ts";
import { type EvalView, paths } from "../frame/paths.ts";
import { useDescribePage } from "../frame/viewing.ts";
import { OptimisationsView } from "../optimiser/optimisations-view.tsx";
import { OptimiseDialog } from "../optimiser/optimise-dialog.tsx";
import { ReviewsView } from "../reviews/reviews-view.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { type MenuItem, MoreMenu } from "../ui/menu.tsx";
import { Page } from "../ui/page.tsx";
import { useQueryParams } from "../ui/query-params.ts";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { BreakdownView } from "./breakdown-view.tsx";
import { ComparisonsView } from "./comparisons/comparisons-view.tsx";
import { DeleteEvalDialog, RenameEvalDialog } from "./eval-dialog.tsx";
import { ItemsView } from "./grid/items-view.tsx";
import { gridQuery } from "./grid/query.ts";
import { JudgeDialog } from "./judges/judge-dialog.tsx";
import { JudgesView } from "./judges/judges-view.tsx";
import { LeaderboardView } from "./leaderboard/leaderboard-view.tsx";
import { NoResults } from "./no-results.tsx";
import { PairsView } from "./pairs/pairs-view.tsx";
import { type Reading, readingOf, sharedParams } from "./reading.ts";
import { ReadingBar } from "./reading-bar.tsx";
import { OpenJobs } from "./run/open-jobs.tsx";
import { RunDialog } from "./run/run-dialog.tsx";
import { WrongLabelsView } from "./wrong-labels-view.tsx";

interface View {
  name: EvalView;
  title: string;
  /** It shows the results of one judge on one split, and nothing until there are some. */
  ofResults: boolean;
  Content(props: { reading: Reading; judges: EvalConfig[] }): ReactNode;
}

const VIEWS: View[] = [
  { name: "", title: "Leaderboard", ofResults: true, Content: LeaderboardView },
  { name: "items", title: "Items", ofResults: true, Content: ItemsView },
  { name: "pairs", title: "Side by side", ofResults: true, Content: PairsView },
  { name: "breakdown", title: "Breakdown", ofResults: true, Content: BreakdownView },
  { name: "wrong-labels", title: "Wrong labels", ofResults: false, Content: WrongLabelsView },
  { name: "comparisons", title: "Comparisons", ofResults: false, Content: ComparisonsView },
  { name: "optimisations", title: "Optimisations", ofResults: false, Content: OptimisationsView },
  { name: "reviews", title: "Reviews", ofResults: false, Content: ReviewsView },
  { name: "judges", title: "Judges", ofResults: false, Content: JudgesView },
];

const EXPORTS = [
  ["csv", "CSV"],
  ["xlsx", "Excel"],
  ["jsonl", "JSON Lines"],
  ["junit", "JUnit XML"],
] as const;

export function EvalPage({ task, evalId, view = "" }: { task: TaskDetail; evalId: string; view?: string }): ReactNode {
  const evaluation = useApi("get_eval", { id: evalId });
  const judges = useApiList("list_eval_configs", { eval_id: evalId });
  const current = VIEWS.find(({ name }) => name === view);
  const taskId = evaluation.data?.task_id ?? task.id;
  if (!current || taskId !== task.id) return <Redirect to={paths.eval(taskId, evalId)} replace />;
  return (
    <Loaded query={evaluation}>
      {(loaded) => (
        <Loaded query={judges}>
          {(all) => <OpenEval task={task} evaluation={loaded} judges={all} view={current} />}
        </Loaded>
      )}
    </Loaded>
  );
}

interface OpenEvalProps {
  task: TaskDetail;
  evaluation: Eval;
  judges: EvalConfig[];
  view: View;
}

function OpenEval({ task, evaluation, judges, view }: OpenEvalProps): ReactNode {
  const [params] = useQueryParams();
  const [dialog, setDialog] = useState<"run" | "optimise" | "judge" | "rename" | "delete" | null>(null);
  const close = () => setDialog(null);
  const judgeWith = (wanted: string | null) => judges.find(({ id }) => id === wanted);
  const judge = judgeWith(params.get("judge")) ?? judgeWith(evaluation.default_eval_config_id) ?? judges[0];
  const coverage = useApi("get_coverage", judge ? { eval_id: evaluation.id, eval_config_id: judge.id } : skipToken, {
    keepPrevious: true,
  });
  // The last judge stays on screen until the next one's coverage has arrived.
  const shownJudge = judgeWith(coverage.data?.eval_config_id ?? null);
  const reading =
    coverage.data && shownJudge && readingOf({ task, evaluation, judge: shownJudge }, coverage.data, params);
  useDescribePage({
    label: `${view.title} of ${evaluation.name}`,
    description: `the ${view.title.toLowerCase()} tab of the eval "${evaluation.name}" (eval_id ${evaluation.id}, task_id ${task.id})${reading ? `, under the judge "${reading.judge.name}" (eval_config_id ${reading.judge.id}): ${describeItems(reading.address).toLowerCase()}` : ""}`,
  });

  // Only a grid that the user has narrowed narrows the export: by default it shows just some of the run configs.
  const grid = reading && view.name === "items" ? gridQuery(params, reading) : undefined;
  const narrowed = grid && (isFiltered(grid) || params.has("columns")) ? grid : undefined;
  const exports: MenuItem[] = reading?.runConfigs.length
    ? EXPORTS.map(([format, name]) => ({
        label: `Export the ${narrowed ? "matching " : ""}results as ${name}`,
        icon: Download,
        onSelect: () => download("export_results", { ...(narrowed ?? reading.address), format }),
      }))
    : [];
  const more: MenuItem[] = [
    ...exports,
    ...(reading?.runConfigs.length
      ? [
          {
            label: "Export as a suite",
            icon: FileCode,
            onSelect: () => download("export_suite", { eval_id: evaluation.id, eval_config_id: reading.judge.id }),
          },
        ]
      : []),
    { label: "Rename", icon: Pencil, separated: true, onSelect: () => setDialog("rename") },
    { label: "Delete eval", icon: Trash2, danger: true, onSelect: () => setDialog("delete") },
  ];
  const actions = (
    <>
      <MoreMenu label="Eval actions" items={more} />
      <Button icon={WandSparkles} disabled={!reading} onClick={() => setDialog("optimise")}>
        Optimise
      </Button>
      <Button variant="primary" icon={Play} disabled={!reading} onClick={() => setDialog("run")}>
        Run
      </Button>
    </>
  );
  const isPairwise = evaluation.scores.some(({ format }) => format === "win_rate");
  if (view.name === "pairs" && !isPairwise) return <Redirect to={paths.eval(task.id, evaluation.id)} replace />;
  const tabs = VIEWS.filter(({ name }) => name !== "pairs" || isPairwise).map(({ name, title }) => ({
    title,
    href: paths.eval(task.id, evaluation.id, name, sharedParams(params)),
    current: name === view.name,
  }));

  const content = (shown: Reading): ReactNode => (
    <>
      {view.ofResults && <ReadingBar reading={shown} judges={judges} isOfPairs={view.name === "pairs"} />}
      {view.ofResults && shown.runConfigs.length === 0 ? (
        <NoResults reading={shown} onRun={() => setDialog("run")} />
      ) : (
        <view.Content reading={shown} judges={judges} />
      )}
    </>
  );

  return (
    <Page
      layout="fill"
      title={evaluation.name}
      parent={{ label: "Evals", href: paths.evals(task.id) }}
      note={<Labels evaluation={evaluation} reading={reading} />}
      actions={actions}
    >
      <Tabs label="Views of the eval" className="px-6" tabs={tabs} />
      <OpenJobs evalId={evaluation.id} />
      {judge ? (
        <Loaded query={{ ...coverage, data: reading }}>{content}</Loaded>
      ) : (
        <EmptyState
          icon={Scale}
          title="No judge yet"
          action={<Button onClick={() => setDialog("judge")}>Add a judge</Button>}
        >
          A judge gives each output its scores, by a simple check or by asking a model.
        </EmptyState>
      )}
      {dialog === "run" && reading && <RunDialog reading={reading} judges={judges} onClose={close} />}
      {dialog === "optimise" && reading && <OptimiseDialog reading={reading} judges={judges} onClose={close} />}
      {dialog === "judge" && <JudgeDialog task={task} evaluation={evaluation} onClose={close} />}
      {dialog === "rename" && <RenameEvalDialog evaluation={evaluation} onClose={close} />}
      {dialog === "delete" && <DeleteEvalDialog evaluation={evaluation} onClose={close} />}
    </Page>
  );
}

/** The tags that narrow the eval, and a mark where any of these results came from the practice provider. */
function Labels({ evaluation: { task_id, filter }, reading }: { evaluation: Eval; reading?: Reading }): ReactNode {
  const configs = useExtra(useApiList("list_run_configs", { task_id })) ?? [];
  const simulated = configs.some(
    ({ id, model }) => isPractice(model) && reading?.runConfigs.some((shown) => shown.id === id),
  );
  return (
    <>
      {filter.tags.length > 0 && <Badge className="max-w-56!">{filter.tags.join(", ")}</Badge>}
      {simulated && <Badge tone="warning">Simulation</Badge>}
    </>
  );
}
