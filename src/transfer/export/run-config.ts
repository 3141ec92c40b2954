import { invalid } from "../../core/errors.ts";
import { splitModelName } from "../../core/models/model.ts";
import { variablesIn, WHOLE_INPUT } from "../../core/workspace/template.ts";
import type { Download } from "../../operations/define.ts";
import type { Db } from "../../storage/store.ts";
import type { Workspace } from "../../workspace/index.ts";

/** All that an application needs to make the same calls, with no reference back to the workspace. */
export async function exportRunConfig(workspace: Workspace, db: Db, id: string): Promise<Download> {
  const config = await workspace.runConfigs.get(db, id);
  const { target } = config;
  const task = await workspace.tasks.get(db, config.task_id);
  if (target.kind === "app") {
    const prompts = await workspace.prompts.textsOf(db, target.prompt_ids);
    const { app_name: app, app_version } = target;
    return download(config.name, { version: 1, name: config.name, task: task.name, app, app_version, prompts });
  }
  if (!("prompt_id" in target)) {
    throw invalid(`"${config.name}" uses logged outputs, and has no model or prompt to export.`);
  }
  const { system, template } = await workspace.prompts.get(db, target.prompt_id);
  const { provider, name: model } = splitModelName(target.model);
  const messages = [
    ...(system === null ? [] : [{ role: "system", content: system }]),
    { role: "user", content: template ?? `{{${WHOLE_INPUT}}}` },
  ];
  const exported = {
    version: 1,
    name: config.name,
    task: task.name,
    provider,
    model,
    base_url: config.base_url,
    // A header may hold a credential.
    parameters: { max_tokens: config.output_limit, ...target.parameters, extra_headers: undefined },
    messages,
    variables: variablesIn(messages.map(({ content }) => content).join("\n")),
    input_schema: task.input_schema,
    output_schema: task.output_schema,
    tools: target.tools.map(({ server_id: _, ...tool }) => tool),
    described_tools: config.described_tools ?? [],
    skills: target.skills.map(({ name, description, document }) => ({ name, description, document })),
  };
  return download(config.name, exported);
}

function download(name: string, exported: object): Download {
  async function* body(): AsyncGenerator<string> {
    yield `${JSON.stringify(exported, null, 2)}\n`;
  }
  return { filename: `${name}.json`, contentType: "application/json", body: body() };
}
