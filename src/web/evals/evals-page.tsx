import type { ReactNode } from "react";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { Page } from "../ui/page.tsx";

export function EvalsPage(_props: { task: TaskDetail; evalId?: string; view?: string }): ReactNode {
  return <Page title="Evals">{null}</Page>;
}
