import type { ReactNode } from "react";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { Page } from "../ui/page.tsx";

export function RunConfigsPage(_props: { task: TaskDetail; runConfigId?: string }): ReactNode {
  return <Page title="Run configs">{null}</Page>;
}
