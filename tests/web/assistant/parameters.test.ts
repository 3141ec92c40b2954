// @module-tag slow
import { describe, expect, test } from "vitest";
import { button, noBrowser, review } from "../../support/browser.ts";
import { startWorkbench, textOf } from "./support.ts";

describe.skipIf(noBrowser)("the assistant's calls", () => {
  test("are set in Settings, and a leading <think> block shows as reasoning", async () => {
    const { app, model, open } = await startWorkbench();
    const chat = await open("/settings/assistant");
    const { page } = chat;
    const calls = page.getByRole("group", { name: "The assistant's calls" });
    await calls.getByLabel("Output limit").fill("3000");
    await calls.getByLabel("Reasoning effort").selectOption("high");
    await calls.getByLabel("Stop sequences").fill("\\nUser:\nEND");
    await calls.getByLabel("Extra headers").fill("X-Team: support");
    await calls.getByLabel("Extra request fields").fill("{top_k: 20}");
    await page.getByLabel("Set these separately").check();
    await button(page, "Save").click();
    await textOf(calls).toContain("Write a JSON object");
    expect((await app.call("get_settings")).assistant_parameters).toEqual({});
    await review(page, "settings-assistant-calls");
    await calls.getByLabel("Extra request fields").fill('{"top_k": 20}');
    await button(page, "Save").click();
    await page.getByText("Settings saved").waitFor();
    expect(await app.call("get_settings")).toMatchObject({
      assistant_parameters: {
        stop: ["\nUser:", "END"],
        extra_body: { top_k: 20 },
        extra_headers: { "X-Team": "support" },
      },
      subagent_parameters: {},
    });

    await page.goto("/");
    await chat.send("Hi");
    const request = await model.nextRequest();
    expect(request.body).toMatchObject({ max_tokens: 3000, reasoning_effort: "high" });
    request.stream("<think>They greet me.");
    await textOf(chat.activity).toBe("Thinking…");
    request.reply("</think>Hello.");
    await textOf(chat.transcript).toMatch(/Hi\s+Reasoning\s+Hello\.\s*$/);
    await button(chat.transcript, "Reasoning").click();
    await textOf(chat.transcript).toContain("They greet me.");
  });
});
