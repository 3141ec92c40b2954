import { z } from "zod";
import { Id } from "../ids.ts";
import { JsonObject } from "../json.ts";
import { Timestamp } from "../schemas.ts";

export const ToolDefinition = z
  .object({
    name: z.string().describe("The tool's name."),
    description: z.string().describe("What the model is told about it."),
    input_schema: JsonObject.describe("The JSON Schema of its arguments."),
  })
  .meta({ id: "ToolDefinition" });
export type ToolDefinition = z.infer<typeof ToolDefinition>;

const Word = z
  .string()
  .max(10_000)
  .regex(/^[^\0]*$/, "Must not hold a NUL character");

const Stdio = z.strictObject({
  transport: z.literal("stdio").describe("A program that Whetstone starts."),
  command: Word.min(1).describe("The program. It is not run through a shell."),
  args: z.array(Word).max(200).default([]).describe("Its arguments."),
});

const Http = z.strictObject({
  transport: z.literal("http").describe("A server that speaks Streamable HTTP."),
  url: z.url({ protocol: /^https?$/ }).describe("Its address."),
});

export const ToolConnection = z.discriminatedUnion("transport", [Stdio, Http]).meta({ id: "ToolConnection" });
export type ToolConnection = z.infer<typeof ToolConnection>;

export const ToolSecrets = z.record(
  z.string().regex(/^[\w-]{1,200}$/, "Expected a name of letters, digits, _ or -"),
  Word,
);
export type ToolSecrets = z.infer<typeof ToolSecrets>;

export const ToolServer = z
  .object({
    id: Id.describe("The tool server's id."),
    name: z.string().describe("Its name."),
    connection: ToolConnection.describe("How it is reached."),
    secret_names: z.array(z.string()).describe("Its environment variables or headers. Values are never returned."),
    tools: z.array(ToolDefinition).describe("Its tools at the last successful test."),
    created_at: Timestamp,
  })
  .meta({ id: "ToolServer" });
export type ToolServer = z.infer<typeof ToolServer>;

export const Skill = z
  .object({
    id: Id.describe("The skill's id."),
    name: z.string().describe("The name in its front matter."),
    description: z.string().describe("When to use it, from its front matter."),
    document: z.string().describe("The whole SKILL.md."),
    created_at: Timestamp,
  })
  .meta({ id: "Skill" });
export type Skill = z.infer<typeof Skill>;
