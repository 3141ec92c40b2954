import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { type Browser, type BrowserContext, chromium, type Locator, type Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { CHROMIUM_FLAGS, findChromium } from "./chromium.ts";

const executablePath = findChromium();

/** For `describe.skipIf(noBrowser)`. */
export const noBrowser = executablePath === undefined;

/** These save about a tenth of a browser test's CPU. */
const FEWER_PROCESSES = [
  "--disable-site-isolation-trials",
  "--in-process-gpu",
  "--disable-software-rasterizer",
  "--num-raster-threads=1",
  "--enable-features=NetworkServiceInProcess2",
];

/** One for all the files that a worker runs. Playwright ends it when the worker exits. */
let browser: Promise<Browser> | undefined;

interface OpenOptions {
  /** Console errors that the test provokes, such as `/status of 400/` for a request that must be refused. */
  expectedErrors?: RegExp;
  signedIn?: boolean;
}

/**
 * A page of the built app at `path`. The test fails if this page, or another that is opened from `page.context()`,
 * logs an error or asks another origin for anything.
 */
export async function openPage(app, path = "/", { expectedErrors, signedIn = true }: OpenOptions = {}) {
  browser ??= chromium.launch({ executablePath, args: [...CHROMIUM_FLAGS, ...FEWER_PROCESSES] });
  const context = await (await browser).newContext({
    baseURL: app.url(),
    viewport: { width: 1440, height: 900 },
    reducedMotion: "reduce",
    permissions: ["clipboard-read", "clipboard-write"],
  });
  context.setDefaultTimeout(30_000);
  const problems = watchForProblems(context, new URL(app.url()).origin, expectedErrors);
  onTestFinished(async () => {
    await context.close();
    expect(problems).toEqual([]);
  });
  if (signedIn) await context.request.get(app.link(), { maxRedirects: 0 });
  const page = await context.newPage();
  await page.goto(path);
  return page;
}

function watchForProblems(context: BrowserContext, origin: string, expectedErrors?: RegExp) {
  const problems: string[] = [];
  context.on("console", (message) => {
    const text = `${message.text()} (${message.location().url})`;
    if (message.type() === "error" && !expectedErrors?.test(text)) problems.push(text);
  });
  context.on("weberror", (error) => problems.push(`Uncaught: ${error.error().stack}`));
  context.on("request", (request) => {
    const url = new URL(request.url());
    if (url.protocol !== "data:" && url.origin !== origin) problems.push(`Asked another origin for ${url}`);
  });
  return problems;
}

export const button = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole("button", { name, exact: true });

/** Opens a menu by its button's name, and chooses an item. */
export async function chooseFromMenu(page: Page, menu: string | RegExp, item: string) {
  await page.getByRole("button", { name: menu }).click();
  await page.getByRole("menu").getByText(item, { exact: true }).click();
}

/** For `await expectText(locator).toContain(…)`, which waits for it to hold. */
export const expectText = (locator: Locator) => expect.poll(async () => (await locator.allTextContents()).join("\n"));

/** Runs `work` with the system set to dark and then to light. */
async function inBothThemes(page: Page, work: (theme: string) => Promise<unknown>) {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.evaluate(() =>
      Promise.allSettled(document.getAnimations().flatMap((a) => (a instanceof CSSTransition ? a.finished : []))),
    );
    await work(colorScheme);
  }
}

/** axe finds nothing serious or critical on the page as it stands, open dialogs included, in either theme. */
export function expectAccessible(page: Page) {
  return inBothThemes(page, async (theme) => {
    // Sending axe to the page again would take longer than most checks do.
    const axeSource = (await page.evaluate(() => "axe" in window)) ? ";" : undefined;
    // Legacy mode spares the blank page that axe otherwise opens to join the results of frames, and the app has none.
    const axe = new AxeBuilder({ page, axeSource })
      .setLegacyMode()
      .options({ resultTypes: ["violations"], preload: false });
    // The themes differ only in colour.
    const { violations } = await (theme === "dark"
      ? axe.withRules(["color-contrast", "link-in-text-block"])
      : axe
    ).analyze();
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`));
    expect(serious, `axe in the ${theme} theme`).toEqual([]);
  });
}

/** At 768 px nothing is cut off or scrolls sideways, but for a region marked `data-scrolls-sideways` and code blocks. */
export async function expectNoOverflow(page: Page) {
  const size = page.viewportSize();
  await page.setViewportSize({ width: 768, height: 1024 });
  const tooWide = () =>
    page.evaluate(() =>
      [document.documentElement, ...document.body.querySelectorAll("*")]
        .filter((element) => element.clientWidth > 1 && element.scrollWidth > element.clientWidth + 1)
        .filter((element) => !element.closest("[data-scrolls-sideways], pre, input, select, textarea, svg"))
        .filter((element) => {
          const { overflowX, textOverflow, webkitLineClamp } = getComputedStyle(element);
          const clips = element === document.documentElement || overflowX !== "visible";
          return clips && textOverflow !== "ellipsis" && webkitLineClamp === "none";
        })
        .map((element) => element.outerHTML.slice(0, 200)),
    );
  await expect.poll(tooWide, { timeout: 5_000, message: "overflow at 768 px" }).toEqual([]);
  await page.setViewportSize(size);
}

/** Saves the page in both themes, and at 768 px, into the folder that WHETSTONE_SCREENSHOTS names. Without it, does nothing. */
export async function screenshot(page: Page, name: string) {
  const folder = process.env.WHETSTONE_SCREENSHOTS;
  if (!folder) return;
  mkdirSync(folder, { recursive: true });
  await inBothThemes(page, (theme) => page.screenshot({ path: join(folder, `${name}-${theme}.png`) }));
  const size = page.viewportSize();
  await page.setViewportSize({ width: 768, height: 1024 });
  await page.screenshot({ path: join(folder, `${name}-768.png`) });
  await page.setViewportSize(size);
}

/** All three of the above, for each page and dialog that a test reaches. */
export async function review(page: Page, name: string) {
  await screenshot(page, name);
  await expectAccessible(page);
  await expectNoOverflow(page);
}
