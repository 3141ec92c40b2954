import { gzipSync } from "node:zlib";
import type { Measure } from "../support/bench.ts";
import { withPage } from "../support/browser.ts";
import { assistantFlags } from "../support/conversations.ts";
import { under } from "../support/figures.ts";
import { startModel } from "../support/model.ts";
import { serve } from "../support/whetstone.ts";

/** For the scripts that the page asks for once it has drawn. */
const SETTLE_MS = 2000;

export const scriptSize: Measure = async function* (bench) {
  const server = await serve(bench, { flags: assistantFlags(await startModel(bench)) });
  const scripts = await withPage(server, async (page) => {
    const bodies: Array<Promise<Buffer>> = [];
    page.on("response", (response) => response.request().resourceType() === "script" && bodies.push(response.body()));
    await page.goto("/");
    await page.getByRole("textbox", { name: "Message", exact: true }).waitFor();
    await page.waitForTimeout(SETTLE_MS);
    return Promise.all(bodies);
  });
  const bytes = scripts.reduce((sum, script) => sum + gzipSync(script).length, 0);
  yield under("First page: gzipped script", bytes / 1000, 300, "KB");
};
