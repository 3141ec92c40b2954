import { parse } from "csv-parse/sync";
import { z } from "zod";
import startingPrompt from "../../examples/tickets/prompt.md?raw";
import tickets from "../../examples/tickets/tickets.csv?raw";
import { NewEval } from "../core/evals/evals.ts";
import { EXAMPLE_PROJECT, PRACTICE_CLASSIFIER } from "../core/models/practice.ts";
import type { Project, Task } from "../core/workspace/tasks.ts";
import type { WriteContext } from "../operations/define.ts";
import type { Tx } from "../storage/store.ts";
import type { Transfer } from "./index.ts";

const PROJECT = {
  name: EXAMPLE_PROJECT,
  description: "Model-written, model-labelled support tickets, sorted by a simulated model.",
};
const TASK = {
  name: "Support tickets",
  instruction: "Sort a shop's support tickets into eight queues. The tickets are model-written and model-labelled.",
};

const Tickets = z.array(z.object({ ticket: z.string(), queue: z.string() }));

export const exampleTickets = (): z.infer<typeof Tickets> => Tickets.parse(parse(tickets, { columns: true }));

export async function exampleProject(
  { workspace: { projects } }: Transfer,
  tx: Tx,
  project: Pick<Project, "name" | "description">,
): Promise<Project> {
  // The oldest project is where work goes that names none, so it must not be an example's.
  await projects.resolve(tx);
  return (await projects.list(tx)).find(({ name }) => name === project.name) ?? projects.create(tx, project);
}

export async function setUpExample(transfer: Transfer, context: WriteContext): Promise<Task> {
  const project = await exampleProject(transfer, context.tx, PROJECT);
  const tasks = await transfer.workspace.tasks.list(context.tx, project.id);
  return tasks.find(({ name }) => name === TASK.name) ?? createTask(transfer, project.id, context);
}

async function createTask(
  { workspace, evals }: Transfer,
  project_id: string,
  { tx, caller }: WriteContext,
): Promise<Task> {
  const { id: task_id } = await workspace.tasks.create(tx, { ...TASK, project_id }, caller);
  const items = exampleTickets().map(({ ticket, queue }) => ({
    input: ticket,
    expected: queue,
  }));
  await workspace.items.add(tx, task_id, items, caller);
  await evals.createEval(tx, caller, NewEval.parse({ task_id, name: "Right queue", judge: { type: "exact" } }));

  const name = "Starting prompt";
  const prompt = await workspace.prompts.create(tx, { task_id, name, system: startingPrompt.trim() }, caller);
  const settings = { name, model: PRACTICE_CLASSIFIER, prompt_id: prompt.id, parameters: { max_tokens: 50 } };
  const baseline = await workspace.runConfigs.create(tx, { task_id, ...settings }, caller);
  return workspace.tasks.setDefault(tx, task_id, baseline.id);
}
