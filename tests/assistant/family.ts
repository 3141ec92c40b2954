import { expect } from "vitest";
import { resultsOf, spawning, startChat, subagentOf } from "../support/chat.ts";

/** A parent in auto mode that has just started these children. `next(name)` gives a child's or the parent's next request. */
export async function startFamily(names: string[], { settings = {}, reply = spawning(names), ...options } = {}) {
  const { app, model, chat } = await startChat(undefined, options);
  await app.call("update_settings", settings);
  const taken = new Set();
  async function next(name?: string) {
    const find = () =>
      model.requests.find((it) => !taken.has(it) && (it.model === "task" ? "task" : subagentOf(it)) === name);
    await expect.poll(find).toBeDefined();
    const request = find();
    taken.add(request);
    return request;
  }
  await chat.auto();
  await chat.send("Try some rewrites");
  (await next()).reply(reply);
  const parent = await next();
  const ids = resultsOf(parent).map(({ subagent_id }) => subagent_id);
  const parentRequests = () => model.requests.filter(({ conversationId }) => conversationId === chat.id);
  return { app, model, chat, next, parent, ids, parentRequests };
}

export const reportsIn = (request) => request.userTexts.filter((text) => text.startsWith("<subagent_report"));
