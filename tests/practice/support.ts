import { expect } from "vitest";
import { PRACTICE_ASSISTANT } from "../../src/core/models/practice.ts";
import { startApp } from "../support/app.ts";
import { newChat } from "../support/chat.ts";

/** The app with no key and no model, whose practice models answer at once. */
export const startOffline = (options = {}) => startApp({ env: { WHETSTONE_PRACTICE_PACE: "0" }, ...options });

/** What the welcome page's button does. */
export async function startExample(app, content = "Improve the prompt") {
  const task = await app.call("set_up_example");
  const chat = await newChat(app, { project_id: task.project_id, model: PRACTICE_ASSISTANT });
  await chat.send(content);
  return { task, chat };
}

/** The text of each reply so far. */
export const repliesOf = async (chat) =>
  (await chat.state()).entries.flatMap((entry) => (entry.kind === "reply" && entry.text) || []);

/** Waits for the turn to end, and returns its last words. */
export async function lastWords(chat) {
  await expect.poll(async () => (await chat.summary()).state, { timeout: 90_000, interval: 200 }).toBe("idle");
  return (await repliesOf(chat)).at(-1);
}
