// @module-tag slow
import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { button, expectText, noBrowser, openPage, review } from "../support/browser.ts";
import { answerRightly, indexOf, makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { holdNext } from "./locators.ts";

describe.skipIf(noBrowser)("the jobs page", () => {
  test("a job appears, advances, pauses, resumes and ends without a reload", async () => {
    const model = await startModel((request) => (indexOf(request) < 4 ? answerRightly(request) : undefined));
    const app = await startApp({ model });
    const suite = await makeEval(app, { items: 10, config: { name: "Baseline" } });
    const page = await openPage(app, "/jobs");
    await page.getByText("No jobs yet").waitFor();

    await suite.start({ concurrency: 1 });
    const row = page.getByRole("row", { name: "Accuracy · Baseline" });
    await expectText(row).toMatch(/custom\/task, Prompt 1 · Judge: .*Running4 of 10/);
    await page.getByRole("link", { name: "Jobs 1 running" }).waitFor();
    await review(page, "jobs");

    await button(row, "Pause").click();
    await expectText(row).toContain("Paused");
    await page.getByRole("link", { name: "Jobs", exact: true }).waitFor();
    model.script = answerRightly;
    (await model.nextRequest()).reply("Answer 4");
    await button(row, "Resume").click();
    await expectText(row).toContain("Succeeded10 of 10");

    model.script = undefined;
    await suite.start({ fresh: true });
    await button(page, "Cancel job").click();
    await review(page, "job-cancel");
    await button(page, "End job").click();
    await page.getByLabel("Status").selectOption("Cancelled");
    await expect.poll(() => row.count()).toBe(1);
    await button(row, "Delete job").click();
    await review(page, "job-delete");
    await button(page, "Delete").click();
    await page.getByText("No job matches").waitFor();
  });

  test("the error log gives the provider's words, retrying clears it, and a slow list misses no change", async () => {
    const model = await startModel((request) =>
      indexOf(request) % 2 === 0 ? request.fail(400, "This prompt <b>offends</b> the filter") : answerRightly(request),
    );
    const app = await startApp({ model });
    const { job } = await (await makeEval(app, { items: 42 })).run();
    const page = await openPage(app, `/jobs/${job.id}`, { expectedErrors: /ERR_FAILED/ });
    const errors = page.getByRole("main").getByRole("listitem");
    const more = await holdNext(page, "**/errors?*cursor=*");
    await button(page, "Show more").click();
    await (await more.held).abort();
    await expectText(page.getByRole("alert")).toContain("can't be reached");
    await button(page, "Show more").click();
    await expect.poll(() => errors.count()).toBe(21);
    await expectText(errors).toMatch(/Question 2Generating.*This prompt <b>offends<\/b> the filter/);
    await review(page, "job");

    model.script = answerRightly;
    await button(page, "Retry errors").click();
    await page.getByText("Error log").waitFor({ state: "detached" });
    await expectText(page.getByRole("main")).toMatch(/Succeeded.*42 of 42/);

    const listing = await holdNext(page, "**/api/jobs?status=succeeded");
    const isStream = (response) => response.headers()["content-type"]?.startsWith("text/event-stream");
    await Promise.all([page.waitForResponse(isStream), page.goto("/jobs")]);
    await button(page, /^Task:/).waitFor();
    await page.getByLabel("Status").selectOption("Succeeded");
    const route = await listing.held;
    const response = await route.fetch();
    await Promise.all([page.waitForRequest("**/api/tasks?*"), app.call("delete_job", { id: job.id })]);
    await route.fulfill({ response });
    await page.getByText("No job matches").waitFor();
  });

  test("a job that reached its budget resumes only with a new one", async () => {
    const app = await startApp({ model: await startModel(answerRightly) });
    const { job } = await (await makeEval(app, { items: 5 })).run({ budget: { tokens: 10 } });
    const page = await openPage(app, "/jobs");
    await page.getByText(job.message).waitFor();
    await button(page, "Resume").click();
    const dialog = page.getByRole("dialog");
    await expectText(dialog).toMatch(/ceiling was 10 tokens.*0 of 5.*About .* tokens.*5 calls left/);
    await page.getByLabel("Pause at, in tokens").fill("100");
    await button(dialog, "Resume").click();
    await expectText(dialog).toMatch(/One call reserves up to .* tokens/);
    await review(page, "job-budget");
    expect(await app.call("get_job", { id: job.id })).toMatchObject({ status: "paused", version: job.version });

    // Left empty, the field stands for the suggested ceiling.
    const suggested = Number(await page.getByLabel("Pause at, in tokens").getAttribute("placeholder"));
    await page.getByLabel("Pause at, in tokens").fill("");
    await button(dialog, "Resume").click();
    await expectText(page.getByRole("table")).toContain("Succeeded5 of 5");
    expect((await app.call("estimate_job", { id: job.id })).budget).toEqual({ tokens: suggested });
  });

  test("a paused job says that it has calls in flight, until they have ended", async () => {
    const model = await startModel();
    const app = await startApp({ model });
    const id = await (await makeEval(app)).start({ concurrency: 1 });
    const request = await model.nextRequest();
    const page = await openPage(app, `/jobs/${id}`);
    await button(page, "Pause").click();
    await page.getByText("Calls in flight are finishing").waitFor();
    await review(page, "job-draining");
    request.reply("Answer 0");
    await page.getByText("Calls in flight are finishing").waitFor({ state: "detached" });
    await expectText(page.getByRole("main")).toMatch(/Paused.*1 of 10/);
  });

  test("the run dialog refuses a ceiling below one call, and Settings deletes an upload", async () => {
    const app = await startApp({ model: await startModel(answerRightly) });
    await app.call("save_model_override", { model: "custom/task", price: { input: 1, output: 10 } });
    const { task, evaluation } = await makeEval(app);
    const page = await openPage(app, `/tasks/${task.id}/evals/${evaluation.id}`);
    await button(page, /^Run/).first().click();
    const ceiling = page.getByLabel("Pause at, in dollars");
    await ceiling.fill("0.01");
    await ceiling.evaluate((field) => field.addEventListener("invalid", (event) => (field.refusal = event)));
    await button(page, "Start job").click();
    // The browser shows its own bubble, over the explanation, unless the event is cancelled.
    expect(await ceiling.evaluate((field) => field.refusal.defaultPrevented && field.matches(":focus"))).toBe(true);
    await expectText(page.getByRole("dialog")).toContain("One call reserves up to $0.04");
    await review(page, "run-below-one-call");
    expect((await app.call("list_jobs")).items).toEqual([]);

    await app.call("upload_file", { name: "rows.csv" }, { file: new Blob(["a,b"]) });
    await page.goto("/settings/files");
    await button(page, "Delete rows.csv").waitFor();
    await review(page, "settings-files");
    await button(page, "Delete rows.csv").click();
    await button(page.getByRole("dialog"), "Delete").click();
    await page.getByText("No files").waitFor();
  });

  test("a job's age keeps up on an open page, and a result that can't be read says so", async () => {
    const app = await startApp({ model: await startModel(answerRightly) });
    const { job } = await (await makeEval(app, { items: 2 })).run();
    const page = await openPage(app, `/jobs/${job.id}`, { expectedErrors: /ERR_FAILED/ });
    await page.route("**/result*", (route) => route.abort());
    await page.clock.install();
    await page.reload();
    await expectText(page.getByRole("alert")).toContain("can't be reached");
    await review(page, "job-result-unread");

    await page.getByRole("link", { name: "Jobs", exact: true }).first().click();
    await page.getByRole("cell", { name: "just now" }).waitFor();
    await page.clock.fastForward("05:00");
    await page.getByRole("cell", { name: "5 min ago" }).waitFor();
  });
});
