import { Compass } from "lucide-react";
import { type ComponentType, lazy, type ReactNode, Suspense, useEffect } from "react";
import { Link, Route, Switch, useRoute } from "wouter";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { useApi } from "../api/queries.ts";
import { AssistantPage } from "../assistant/assistant-page.tsx";
import { Page } from "../ui/page.tsx";
import { EmptyState, Loaded, Loading } from "../ui/states.tsx";
import { paths } from "./paths.ts";
import { selectTask } from "./scope.tsx";

/** With one boundary for all, the last page would stay mounted while the next loads, and go on asking for its data. */
function lazyPage<Props extends object>(load: () => Promise<ComponentType<Props>>): (props: Props) => ReactNode {
  const Content = lazy(async () => ({ default: await load() }));
  return (props) => (
    <Suspense fallback={<Loading />}>
      <Content {...props} />
    </Suspense>
  );
}

// The assistant's page is not among these: it is the first that most see, and React holds back a late page for 300 ms.
const TasksPage = lazyPage(async () => (await import("../tasks/tasks-page.tsx")).TasksPage);
const TaskPage = lazyPage(async () => (await import("../tasks/task-page.tsx")).TaskPage);
const DatasetPage = lazyPage(async () => (await import("../dataset/dataset-page.tsx")).DatasetPage);
const ItemPlanPage = lazyPage(async () => (await import("../synthesis/item-plan-page.tsx")).ItemPlanPage);
const PromptsPage = lazyPage(async () => (await import("../prompts/prompts-page.tsx")).PromptsPage);
const RunConfigsPage = lazyPage(async () => (await import("../prompts/run-configs-page.tsx")).RunConfigsPage);
const EvalsPage = lazyPage(async () => (await import("../evals/evals-page.tsx")).EvalsPage);
const EvalPage = lazyPage(async () => (await import("../evals/eval-page.tsx")).EvalPage);
const LabelsPage = lazyPage(async () => (await import("../labels/labels-page.tsx")).LabelsPage);
const AppsPage = lazyPage(async () => (await import("../apps/apps-page.tsx")).AppsPage);
const AppPage = lazyPage(async () => (await import("../apps/app-page.tsx")).AppPage);
const TracesPage = lazyPage(async () => (await import("../traces/traces-page.tsx")).TracesPage);
const TracePage = lazyPage(async () => (await import("../traces/trace-page.tsx")).TracePage);
const JobsPage = lazyPage(async () => (await import("../jobs/jobs-page.tsx")).JobsPage);
const JobPage = lazyPage(async () => (await import("../jobs/job-page.tsx")).JobPage);
const MyQueuesPage = lazyPage(async () => (await import("../reviews/my-queues-page.tsx")).MyQueuesPage);
const RatingPage = lazyPage(async () => (await import("../reviews/rating-page.tsx")).RatingPage);
const SettingsPage = lazyPage(async () => (await import("../settings/settings-page.tsx")).SettingsPage);

const ASSISTANT = /^\/(?:conversations\/(?<id>[^/]+)(?:\/.*)?)?$/;

export const useOnAssistantPage = (): boolean => useRoute(ASSISTANT)[0];

export function Routes(): ReactNode {
  return (
    <Switch>
      <Route path={ASSISTANT}>{({ id }) => <AssistantPage conversationId={id} />}</Route>
      <Route path="/tasks">{() => <TasksPage />}</Route>
      <Route path="/tasks/:taskId/*?">{({ taskId }) => <TaskRoutes key={taskId} taskId={taskId} />}</Route>
      <Route path="/apps">{() => <AppsPage />}</Route>
      <Route path="/apps/:id">{({ id }) => <AppPage key={id} id={id} />}</Route>
      <Route path="/traces">{() => <TracesPage />}</Route>
      <Route path="/traces/:id">{({ id }) => <TracePage key={id} traceId={id} />}</Route>
      <Route path="/jobs">{() => <JobsPage />}</Route>
      <Route path="/jobs/:id">{({ id }) => <JobPage key={id} jobId={id} />}</Route>
      <Route path="/review/*?" component={RaterRoutes} />
      <Route path="/settings/:section?">{({ section }) => <SettingsPage section={section} />}</Route>
      <Route component={NotFound} />
    </Switch>
  );
}

/** All that a rater has. */
export function RaterRoutes(): ReactNode {
  return (
    <Switch>
      <Route path="/review/:id">{({ id }) => <RatingPage key={id} queueId={id} />}</Route>
      <Route>{() => <MyQueuesPage />}</Route>
    </Switch>
  );
}

function TaskRoutes({ taskId }: { taskId: string }): ReactNode {
  const query = useApi("get_task", { id: taskId });
  const loaded = query.data;
  useEffect(() => loaded && selectTask(loaded), [loaded]);
  const pages = (task: TaskDetail) => (
    <Switch>
      <Route path="/tasks/:taskId">{() => <TaskPage task={task} />}</Route>
      <Route path="/tasks/:taskId/dataset">{() => <DatasetPage task={task} />}</Route>
      <Route path="/tasks/:taskId/dataset/plans/:id">
        {({ id }) => <ItemPlanPage key={id} task={task} planId={id} />}
      </Route>
      <Route path="/tasks/:taskId/prompts/:id?">{({ id }) => <PromptsPage task={task} promptId={id} />}</Route>
      <Route path="/tasks/:taskId/run-configs/:id?">
        {({ id }) => <RunConfigsPage task={task} runConfigId={id} />}
      </Route>
      <Route path="/tasks/:taskId/labels">{() => <LabelsPage task={task} />}</Route>
      <Route path="/tasks/:taskId/evals">{() => <EvalsPage task={task} />}</Route>
      <Route<{ id: string; view?: string }> path="/tasks/:taskId/evals/:id/:view?">
        {({ id, view }) => <EvalPage key={id} task={task} evalId={id} view={view} />}
      </Route>
      <Route component={NotFound} />
    </Switch>
  );
  return <Loaded query={query}>{pages}</Loaded>;
}

function NotFound(): ReactNode {
  return (
    <Page title="Not found">
      <EmptyState
        icon={Compass}
        title="There is no page at this address"
        action={
          <Link href={paths.tasks()} className="btn">
            Go to the tasks
          </Link>
        }
      />
    </Page>
  );
}
