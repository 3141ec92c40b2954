import type { ReactNode } from "react";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { Page } from "../ui/page.tsx";

export function DatasetPage(_props: { task: TaskDetail }): ReactNode {
  return <Page title="Dataset">{null}</Page>;
}
