import type { ReactNode } from "react";

import { Page } from "../ui/page.tsx";

export function JobsPage(_props: { jobId?: string }): ReactNode {
  return <Page title="Jobs">{null}</Page>;
}
