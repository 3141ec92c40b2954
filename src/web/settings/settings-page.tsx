import type { ReactNode } from "react";

import { Page } from "../ui/page.tsx";

export function SettingsPage(_props: { section?: string }): ReactNode {
  return <Page title="Settings">{null}</Page>;
}
