import { useEffect, useEffectEvent, useMemo } from "react";
import type { Entry } from "../../core/conversation/state.ts";
import { EXAMPLE_PROJECT } from "../../core/models/practice.ts";
import { useApiList } from "../api/queries.ts";
import { selectProject, selectTask, useScope } from "../frame/scope.tsx";
import type { Family } from "./family.ts";
import { outputOf } from "./transcript/rows.ts";

const latestTaskIn = (entries: Entry[]): unknown =>
  entries
    .flatMap((entry) => (entry.kind === "reply" ? entry.calls : []))
    .flatMap((call) => outputOf(call).task_id ?? [])
    .at(-1);

/** Points the navigation at the task that the open conversation works on, so that "Evals" leads to its results. */
export function useFollowScope({ id, main }: Family): void {
  const entries = main?.transcript?.state.entries;
  const taskId = useMemo(() => latestTaskIn(entries ?? []), [entries]);
  const task = useApiList("list_tasks", {}).data?.find((it) => it.id === taskId);
  const follow = useEffectEvent(() => task && selectTask(task));
  useEffect(() => void follow(), [id, task?.id]);

  // A new conversation is for the user's own work, which doesn't belong in the example.
  const { project, projects } = useScope();
  const ready = project !== undefined;
  const leaveExample = useEffectEvent(() => {
    if (project?.name === EXAMPLE_PROJECT && projects[0]) selectProject(projects[0].id);
  });
  useEffect(() => {
    if (ready && id === undefined) leaveExample();
  }, [ready, id]);
}
