import type { ReactNode } from "react";

import { Page } from "../ui/page.tsx";

export function Dock(_props: { onClose(): void }): ReactNode {
  return <Page title="Assistant">{null}</Page>;
}
