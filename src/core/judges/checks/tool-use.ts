import { z } from "zod";
import { argumentsOf, type NamedCall, parseCalls } from "../../agents/tool-calls.ts";
import { plural } from "../../format.ts";
import { toolStepsOf } from "../../workspace/outputs.ts";
import { field } from "../fields.ts";
import type { Subject } from "../judge.ts";
import { defineCheck, passIf } from "./define.ts";

const ToolName = z.string().trim().min(1).max(200);

/**
 * Every call behind an output, in order. A logged output, which has no latency, can hold its calls only as JSON in its
 * text. A model that writes such JSON has not made them.
 */
export function callsMade({ output, latency_ms = null }: Subject): NamedCall[] {
  const steps = toolStepsOf(output);
  if (steps.length === 0 && latency_ms === null) {
    return parseCalls(output.text)?.filter((call) => call.arguments !== undefined) ?? [];
  }
  return steps.map((step) => ({ name: step.name, arguments: argumentsOf(step.arguments) }));
}

const toolsCalled = (subject: Subject): string[] => [...new Set(callsMade(subject).map(({ name }) => name))];

export const toolCalled = defineCheck({
  type: "tool_called",
  title: "Tool called",
  passesWhen: "the model or the app called the tool",
  options: {
    tool: field(z.string().min(1).max(200).optional(), "The tool's name; by default any tool.", {
      label: "Tool",
      placeholder: "Any tool",
    }),
  },
  compile: (spec) => (_text, _expected, subject) => {
    const called = toolsCalled(subject);
    const passed = spec.tool === undefined ? called.length > 0 : called.includes(spec.tool);
    return { passed, reason: `Called ${called.join(", ") || "no tool"}.` };
  },
});

export const forbiddenTools = defineCheck({
  type: "forbidden_tools",
  title: "No forbidden tool",
  passesWhen: "the model or the app called none of the tools",
  options: {
    tools: field(z.array(ToolName).min(1).max(100), "The names of the tools that must not be called.", {
      label: "Forbidden tools",
      hint: "A name on each line.",
    }),
  },
  compile: (spec) => (_text, _expected, subject) => {
    const called = toolsCalled(subject).filter((name) => spec.tools.includes(name));
    return passIf(called.length === 0, "Called no forbidden tool.", `Called ${called.join(", ")}, which is forbidden.`);
  },
});

export const maxSteps = defineCheck({
  type: "max_steps",
  title: "At most so many steps",
  passesWhen: "the model or the app made at most so many tool calls",
  options: { steps: field(z.number().int().min(0), "The most tool calls that pass.", { label: "Most tool calls" }) },
  compile: (spec) => (_text, _expected, subject) => {
    const { length } = callsMade(subject);
    const seen = `Made ${plural(length, "tool call")}`;
    return passIf(length <= spec.steps, `${seen}.`, `${seen}, which is over ${spec.steps}.`);
  },
});
