// @module-tag slow
import { resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { ableModel } from "../models/able-model.ts";
import { KEY, startProvider } from "../models/support.ts";
import { startApp } from "../support/app.ts";
import { button, noBrowser, openPage, review } from "../support/browser.ts";
import { startModel } from "../support/model.ts";
import { closed, field } from "./locators.ts";

const goTo = (page, name) => page.getByRole("navigation", { name: "Settings" }).getByRole("link", { name }).click();

describe.skipIf(noBrowser)("Settings", () => {
  test("a person connects a provider, corrects its key, picks the assistant's model and sets a price", async () => {
    const openai = await startProvider(({ headers }) =>
      headers.authorization === `Bearer ${KEY}`
        ? { json: { data: ["gpt-5", "gpt-5-mini", "gpt-4.1", "ft:support-bot"].map((id) => ({ id })) } }
        : { status: 401, json: { error: { message: "Incorrect API key provided" } } },
    );
    const app = await startApp({ env: { OPENAI_BASE_URL: openai.url } });
    const page = await openPage(app, "/settings");

    await button(page, "Connect OpenAI").click();
    await field(page, "API key").fill("sk-wrong");
    await page.keyboard.press("Enter");
    await page.getByText("the test failed: Incorrect API key provided").waitFor();
    await review(page, "settings-provider-dialog");
    await field(page, "API key").fill(KEY);
    await field(page, "Calls at once").fill("4");
    await button(page, "Save and test").click();
    await page.getByText("Key saved · 4 calls at once").waitFor();
    await page.getByRole("listitem").filter({ hasText: "Key saved" }).getByText("Configured").waitFor();
    await button(page, "Test OpenAI").click();
    await page.getByRole("listitem").getByText("Connected. It lists 4 models.").waitFor();
    await review(page, "settings-providers");

    await button(page, "Edit OpenAI").click();
    expect(await field(page, "API key").inputValue()).toBe("");
    await page.keyboard.press("Escape");

    await goTo(page, "Assistant");
    await field(page, "Assistant's model").fill("openai/gpt-5-mini");
    await page.getByText("$0.25 in, $2.00 out per million tokens · 400K window").waitFor();
    await review(page, "settings-assistant");
    await button(page, "Save").click();
    await expect
      .poll(() => app.call("get_settings"))
      .toMatchObject({ assistant_model: "openai/gpt-5-mini", subagent_model: null });

    await goTo(page, "Models and prices");
    const tuned = page.getByRole("row", { name: /ft:support-bot/ });
    expect(await tuned.textContent()).toContain("Unknown");
    await tuned.getByRole("button").click();
    await field(page, "Input").fill("0.3");
    await field(page, "Output").fill("1.2");
    await review(page, "settings-price-dialog");
    await button(page, "Save").click();
    await expect.poll(() => tuned.textContent()).toContain("Set by you$0.30$0.30$1.20");
    await review(page, "settings-prices");
    await button(page, "Set a price").click();
    await field(page, "Model").fill("openai/ft:support-bot");
    await field(page, "Context window").fill("32000");
    await button(page, "Save").click();
    await expect.poll(() => tuned.textContent()).toContain("$0.30$0.30$1.2032K");
    await tuned.getByRole("button").click();
    await button(page, "Reset").click();
    await expect.poll(() => tuned.textContent()).not.toContain("$");
  });

  test("a person checks a model, sees what its server taught, and sets adaptations and a timeout by hand", async () => {
    const model = await startModel(ableModel);
    const app = await startApp({ model });
    const page = await openPage(app, "/settings/providers");
    await button(page, "Check a model of OpenAI-compatible server").click();
    await field(page, "Model").fill("custom/task");
    await page.getByText("Checking custom/task takes 6 small calls").waitFor();
    expect(model.requests).toEqual([]);
    await button(page, "Run the check").click();
    await page.getByText("It can be the assistant.").waitFor();
    await review(page, "settings-doctor");
    await page.keyboard.press("Escape");

    await page.getByText("1 adaptation").waitFor();
    await review(page, "settings-providers-adapted");
    await button(page, "Edit OpenAI-compatible server").click();
    const learned = page.getByLabel("Send the output limit as max_completion_tokens");
    expect(await learned.isChecked()).toBe(true);
    await review(page, "settings-adaptations");
    await learned.uncheck();
    await page.getByLabel("Send no seed").check();
    await field(page, "Timeout in seconds").fill("60");
    await button(page, "Save and test").click();
    await expect
      .poll(async () => (await app.call("list_providers")).items.find(({ name }) => name === "custom"))
      .toMatchObject({ timeout_seconds: 60, adaptations: [{ name: "no_seed", model: null }] });

    await button(page, "Connect Azure OpenAI").click();
    await page.getByText("A model's name is that of its deployment.").waitFor();
    await review(page, "settings-azure");
  });

  test("a person adds and removes a server, and changes the limits", async () => {
    const server = await startProvider(() => ({ json: { data: [{ id: "qwen" }] } }));
    const app = await startApp();
    const page = await openPage(app, "/settings/providers");

    await button(page, "Add a server").click();
    await field(page, "Name").fill("OpenAI");
    await page.getByText("already a provider with this name").waitFor();
    await field(page, "Name").fill("My lab");
    await field(page, "Address").fill(`${server.url}/v1/`);
    await button(page, "Save and test").click();
    await page.getByText(`${server.url}/v1`, { exact: true }).waitFor();
    await button(page, "Remove my-lab").click();
    await review(page, "settings-provider-remove");
    await button(page, "Remove").click();
    await page.getByRole("heading", { name: "my-lab", exact: true }).waitFor({ state: "detached" });

    await goTo(page, "Limits");
    await field(page, "US dollars").fill("0.5");
    await field(page, "Tokens").fill("");
    await field(page, "Running at once").fill("3");
    await review(page, "settings-limits");
    await button(page, "Save").click();
    await page.getByText("Settings saved").waitFor();
    const { default_budget, max_subagents } = await app.call("get_settings");
    expect([default_budget, max_subagents]).toEqual([{ usd: 0.5 }, 3]);
  });

  test("a person adds a tool server after a failed try, and a skill", async () => {
    const app = await startApp();
    const page = await openPage(app, "/settings/tool-servers", { expectedErrors: /status of 4/ });

    await button(page, "Add a tool server").click();
    await field(page, "Name").fill("Shop");
    await field(page, "Program").fill(resolve("no-such-program"));
    await field(page, "Environment variables").fill("SHOP_KEY=secret=1");
    await button(page, "Save and test").click();
    await page.getByRole("dialog").getByRole("alert").waitFor();
    await review(page, "settings-tool-server-dialog");
    await field(page, "Program").fill(process.execPath);
    await field(page, "Arguments").fill(`${resolve("tests/generate/tool-server.js")}\n--stdio`);
    await button(page, "Save and test").click();
    await closed(page);
    await page
      .getByRole("listitem")
      .getByText(/^\d+ tools?$/)
      .click();
    await review(page, "settings-tool-servers");
    expect((await app.call("list_tool_servers")).items).toMatchObject([{ name: "Shop", secret_names: ["SHOP_KEY"] }]);
    await button(page, "Delete Shop").click();
    await review(page, "settings-tool-server-delete");
    await button(page, "Delete").click();
    await page.getByText("No tool servers yet").waitFor();

    await goTo(page, "Skills");
    await button(page, "Add a skill").click();
    await field(page, "SKILL.md").fill(
      "---\nname: refunds\ndescription: Use for refund requests.\n---\nWithin 30 days.",
    );
    await review(page, "settings-skill-dialog");
    await button(page, "Save").click();
    await closed(page);
    await page.getByText("Use for refund requests.").waitFor();
    await review(page, "settings-skills");
    await button(page, "Delete refunds").click();
    await review(page, "settings-skill-delete");
    await button(page, "Delete").click();
    await page.getByText("No skills yet").waitFor();
  });
});
