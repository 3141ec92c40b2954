import { chromium, type Page } from "playwright-core";
import { CHROMIUM_FLAGS, findChromium } from "../../tests/support/chromium.ts";
import type { Server } from "./whetstone.ts";

/** A signed-in page of a new browser, whose cache is empty. */
export async function withPage<T>(server: Server, use: (page: Page) => Promise<T>): Promise<T> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("This measure needs Chromium.");
  const browser = await chromium.launch({ executablePath, args: CHROMIUM_FLAGS });
  try {
    const context = await browser.newContext({ baseURL: server.url, viewport: { width: 1440, height: 900 } });
    await context.request.get(server.link, { maxRedirects: 0 });
    return await use(await context.newPage());
  } finally {
    await browser.close();
  }
}

/** Milliseconds, on the page's own clock, from the start of navigation to the frame in which `selector` has the text. */
export function timeToShow(server: Server, path: string, selector: string, text: string): Promise<number> {
  return withPage(server, async (page) => {
    // A browser that has just started is still busy with itself.
    await page.goto("/api/health");
    await page.waitForTimeout(500);
    await page.goto(path, { waitUntil: "commit" });
    const shown = await page.waitForFunction(
      (wanted) => document.querySelector(wanted.selector)?.textContent?.includes(wanted.text) && performance.now(),
      { selector, text },
    );
    return Number(await shown.jsonValue());
  });
}
