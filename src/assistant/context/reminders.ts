import type { EventBody, Reminder } from "../../core/conversation/events.ts";
import type { Locked } from "../log/log.ts";
import type { Services } from "../services.ts";
import { frame } from "./frames.ts";
import { prompt } from "./prompts.ts";
import { budgetInWords } from "./recap.ts";

const FILES: Record<Reminder, string> = {
  project: "project",
  auto_on: "auto-on",
  auto_off: "auto-off",
  subagents_stopped: "subagents-stopped",
  repeating: "repeating",
  carry_on: "carry-on",
  back_to_work: "back-to-work",
};

/** Changes reach the model at the end of the history, so that the system prompt is the same in every mode. */
export async function remindersFor({ models }: Services, { tx, control }: Locked): Promise<EventBody[]> {
  const { reminders, project_id, grant_id } = control;
  if (reminders.length === 0) return [];
  const budget = grant_id === null ? "" : budgetInWords(await models.grants.get(tx, grant_id));
  const texts = [...new Set(reminders)].map((name) => prompt(FILES[name], { project_id: project_id ?? "", budget }));
  return [{ type: "model_reminded", text: frame("system-reminder", {}, texts.join("\n\n")) }];
}
