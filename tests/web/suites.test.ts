// @module-tag slow
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { repository } from "../suites/support.ts";
import { chooseFromMenu, noBrowser, openPage, review } from "../support/browser.ts";
import { startServer } from "../support/process.ts";

test.skipIf(noBrowser)(
  "a suite's run is read in the web app, its prompt is pulled back, and its eval is exported",
  async () => {
    const server = await startServer();
    const { whetstone, read, write, run } = repository({}, { WHETSTONE_DATA: server.dataDir });
    await whetstone("init");
    const [, path, taskPath] = (await whetstone("run")).stdout.match(
      /Every output: http:\/\/[\d.:]+((\/tasks\/\w+)\S+)/,
    );

    const page = await openPage(server, path);
    const open = (to: string) => page.goto(new URL(to, page.url()).href);
    await page.getByText("Refunds are paid within 14 days.").click();
    await page
      .getByRole("dialog")
      .getByText(/passage/i)
      .first()
      .waitFor();
    await review(page, "suite-item");
    await open(path);
    const [file] = await Promise.all([
      page.waitForEvent("download"),
      chooseFromMenu(page, "Eval actions", "Export as a suite"),
    ]);
    write({ "exported.eval.yaml": readFileSync(await file.path(), "utf8") });
    expect((await run("exported.eval.yaml")).json.results).toMatchObject([{ target: "main", mean: 0.8 }]);

    await open(`${taskPath}/dataset`);
    await page.getByText(/These items follow the suite .*whetstone\.yaml/).waitFor();
    await review(page, "suite-dataset");

    const [{ run_config_id: id, task_id }] = (await server.call("list_suites", {})).items;
    const winner = await server.call("derive_run_config", { id, prompts: { answer: "Be exact.\n" } });
    await open(`/tasks/${task_id}/run-configs/${winner.id}`);
    const command = await page.getByText(/^whetstone pull/).textContent();
    await review(page, "suite-pull");
    await whetstone(...command.split(" ").slice(1));
    expect(read("evals/answer.md")).toBe("Be exact.\n");
  },
);
