import type { ReactNode } from "react";

import { Page } from "../ui/page.tsx";

export function TasksPage(_props: object): ReactNode {
  return <Page title="Tasks">{null}</Page>;
}
