import { z } from "zod";
import { invalid } from "../../core/errors.ts";
import { loadGuides } from "../context/prompts.ts";

export const READ_PLAYBOOK = {
  description: "Read a playbook: the method for one kind of work.",
  input: z.object({ name: z.string().max(100).describe("The playbook.") }),
};

export async function readPlaybook(name: string): Promise<{ name: string; text: string }> {
  const { playbooks } = await loadGuides();
  const playbook = playbooks.find((it) => it.name === name);
  if (!playbook) throw invalid(`There is no such playbook. They are: ${playbooks.map((it) => it.name).join(", ")}.`);
  return { name, text: playbook.text };
}
