import type { Locator, Page } from "playwright-core";

export const field = (within: Page | Locator, label: string) => within.getByLabel(label, { exact: true });
export const link = (within: Page | Locator, name: string) => within.getByRole("link", { name, exact: true });
export const row = (page: Page, text: string | RegExp) => page.getByRole("row").filter({ hasText: text });
export const closed = (page: Page) => page.getByRole("dialog").waitFor({ state: "detached" });

export const addressOf = ({ task, evaluation }, view = "") => `/tasks/${task.id}/evals/${evaluation.id}${view}`;
