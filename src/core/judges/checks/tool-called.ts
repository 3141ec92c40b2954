import { z } from "zod";
import { toolStepsOf } from "../../workspace/outputs.ts";
import { field } from "../fields.ts";
import { defineCheck } from "./define.ts";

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
  compile:
    (spec) =>
    (_text, _expected, { output }) => {
      const called = [...new Set(toolStepsOf(output).map((call) => call.name))];
      const passed = spec.tool === undefined ? called.length > 0 : called.includes(spec.tool);
      return { passed, reason: `Called ${called.join(", ") || "no tool"}.` };
    },
});
