import type { ReactNode } from "react";

import { Page } from "../ui/page.tsx";

export function AssistantPage(_props: { conversationId?: string }): ReactNode {
  return <Page title="Assistant">{null}</Page>;
}
