/** Makes things over HTTP, as a person. `app` is from `startApp` or `startServer`. */

export const makeProject = (app, fields = {}) => app.call("create_project", { name: "Support", ...fields });

export const makeTask = (app, fields = {}) =>
  app.call("create_task", { name: "Triage", instruction: "Name the ticket's category.", ...fields });

/** `{input: {text: "Question 0"}, expected: "Answer 0"}` and so on, each with what `fields` returns for its index. */
export const numberedItems = (count: number, fields = (_index: number) => ({})) =>
  Array.from({ length: count }, (_, index) => ({
    input: { text: `Question ${index}` },
    expected: `Answer ${index}`,
    ...fields(index),
  }));

/** Adds the items, or so many numbered ones, and returns them with their ids and splits. */
export async function makeItems(app, task, items: number | object[]) {
  const all = typeof items === "number" ? numberedItems(items) : items;
  const made = [];
  while (made.length < all.length) {
    const some = all.slice(made.length, made.length + 1000);
    const added = await app.call("add_items", { task_id: task.id, items: some });
    made.push(...some.map((item, index) => ({ ...item, ...added.items[index] })));
  }
  return made;
}

export const makePrompt = (app, task, fields = {}) => app.call("create_prompt", { task_id: task.id, ...fields });

/** On `custom/task`. With no prompt among `fields`, the instruction is the system text and the input the message. */
export const makeRunConfig = (app, task, fields = {}) =>
  app.call("create_run_config", { task_id: task.id, model: "custom/task", ...fields });

/** A task with items and a run config. The app needs a model server: `startApp({ model })`. */
export async function makeWorkspace(app, { task: taskFields = {}, items = 10 as number | object[], config = {} } = {}) {
  const task = await makeTask(app, taskFields);
  return { task, items: await makeItems(app, task, items), config: await makeRunConfig(app, task, config) };
}
