import type { ReactNode } from "react";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { Page } from "../ui/page.tsx";

export function PromptsPage(_props: { task: TaskDetail; promptId?: string }): ReactNode {
  return <Page title="Prompts">{null}</Page>;
}
