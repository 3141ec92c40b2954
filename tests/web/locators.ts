import type { Locator, Page, Route } from "playwright-core";

export const field = (within: Page | Locator, label: string) => within.getByLabel(label, { exact: true });
export const link = (within: Page | Locator, name: string) => within.getByRole("link", { name, exact: true });
export const row = (page: Page, text: string | RegExp) => page.getByRole("row").filter({ hasText: text });
export const closed = (page: Page) => page.getByRole("dialog").waitFor({ state: "detached" });

/** Keeps the page's next request to `url` waiting, for the test to answer. */
export async function holdNext(page: Page, url: string): Promise<{ held: Promise<Route> }> {
  let hold: (route: Route) => void;
  const held = new Promise<Route>((resolve) => {
    hold = resolve;
  });
  await page.route(url, (route) => hold(route), { times: 1 });
  return { held };
}

export const addressOf = ({ task, evaluation }, view = "") => `/tasks/${task.id}/evals/${evaluation.id}${view}`;
