import { basename } from "node:path";
import { z } from "zod";
import { fillTemplate, parseTemplate } from "../../core/workspace/template.ts";
import { bodyOf, frontMatterOf } from "../../workspace/front-matter.ts";

const files = import.meta.glob<string>("../{prompts,agents,playbooks}/*.md", {
  query: "?raw",
  import: "default",
  eager: true,
});

/** A file of `prompts/`, with its `{{variables}}` filled in. */
export function prompt(name: string, values: Record<string, string> = {}): string {
  const text = files[`../prompts/${name}.md`];
  if (text === undefined) throw new Error(`There is no prompt named ${name}`);
  return fillTemplate(parseTemplate(text), values).trim();
}

const FrontMatter = z.object({ description: z.string(), tools: z.array(z.string()).default([]) });

export interface Guide extends z.infer<typeof FrontMatter> {
  name: string;
  text: string;
}

async function readGuides(folder: string): Promise<Guide[]> {
  const read: Guide[] = [];
  for (const [path, file] of Object.entries(files)) {
    if (!path.startsWith(`../${folder}/`)) continue;
    read.push({ ...FrontMatter.parse(await frontMatterOf(file)), name: basename(path, ".md"), text: bodyOf(file) });
  }
  return read;
}

let guides: Promise<[Guide[], Guide[]]> | undefined;

/** The Markdown files that describe themselves: agent types and playbooks. */
export async function loadGuides(): Promise<{ agentTypes: Guide[]; playbooks: Guide[] }> {
  guides ??= Promise.all([readGuides("agents"), readGuides("playbooks")]);
  const [agentTypes, playbooks] = await guides;
  return { agentTypes, playbooks };
}

export const listGuides = (list: Guide[]): string =>
  list.map(({ name, description }) => `- ${name}: ${description}`).join("\n");
