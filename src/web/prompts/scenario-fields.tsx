import { type ReactNode, useState } from "react";
import { type DescribedTool, parseTools, resultsOf } from "../../core/agents/described-tools.ts";
import { DEFAULT_MAX_TURNS, MOST_TURNS, type SimulatedUser } from "../../core/agents/simulated-user.ts";
import { messageOf } from "../../core/errors.ts";
import { parseJson } from "../../core/json.ts";
import type { RunConfig } from "../../core/workspace/run-configs.ts";
import { ModelField } from "../settings/model-field.tsx";
import { Checkbox, numberOrUnset, TextArea, TextField } from "../ui/fields.tsx";

const EXAMPLE = '[{"name": "get_weather", "parameters": {"type": "object", "properties": {…}}, "result": "Sunny"}]';

interface Scenario {
  toolFields: ReactNode;
  userFields: ReactNode;
  /** Unset while the text is not a list of tools. */
  described_tools: DescribedTool[] | undefined;
  /** Null for none, and unset while it has no model. */
  simulated_user: SimulatedUser | null | undefined;
}

function readTools(text: string): { tools?: DescribedTool[]; problem?: string } {
  if (text.trim() === "") return { tools: [] };
  const value = parseJson(text);
  if (value === undefined) return { problem: "This is not valid JSON." };
  try {
    return { tools: parseTools(value, "This") };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

/** The fields for a run config's described tools and its simulated user, and what they hold. */
export function useScenario(parent: RunConfig | undefined): Scenario {
  const { described_tools: hadTools, simulated_user: hadUser } = parent ?? {};
  const [text, setText] = useState(hadTools ? JSON.stringify(hadTools, null, 2) : "");
  const [isOn, setOn] = useState(hadUser !== undefined);
  const [model, setModel] = useState(hadUser?.model ?? "");
  const [goal, setGoal] = useState(hadUser?.goal ?? "");
  const [turns, setTurns] = useState(`${hadUser?.max_turns ?? ""}`);
  const { tools, problem } = readTools(text);
  const user = { model: model.trim(), goal: goal.trim() || undefined, max_turns: numberOrUnset(turns) };

  const toolFields = (
    <details open={hadTools !== undefined}>
      <summary className="w-fit text-muted">Describe tools that nothing runs</summary>
      <TextArea
        label="Described tools"
        className="pt-3"
        mono
        placeholder={EXAMPLE}
        hint="JSON, as you would send it to OpenAI or Anthropic. Add a result to a tool, or its call is the model's answer. An item's own tools are offered too."
        value={text}
        error={problem}
        onChange={setText}
      />
    </details>
  );
  const userFields = (
    <>
      <Checkbox label="Let a simulated user carry on the conversation" checked={isOn} onChange={setOn} />
      {isOn && (
        <div className="grid grid-cols-[minmax(0,1fr)_8rem] gap-3 border-l border-line pl-3">
          <ModelField label="The user's model" value={model} onChange={setModel} />
          <TextField
            label="Turn limit"
            type="number"
            min={2}
            max={MOST_TURNS}
            placeholder={`${DEFAULT_MAX_TURNS}`}
            value={turns}
            onChange={setTurns}
          />
          <TextArea
            label="The user's goal"
            className="col-span-full"
            optional
            rows={2}
            placeholder="Each item's user_goal"
            hint="What the user wants and knows. Each {{column}} is filled in from the item."
            value={goal}
            onChange={setGoal}
          />
        </div>
      )}
    </>
  );
  return {
    toolFields,
    userFields,
    described_tools: tools,
    simulated_user: isOn ? (user.model ? user : undefined) : null,
  };
}

/** For a page's list of facts. */
export const scenarioFacts = ({ described_tools, simulated_user: user }: RunConfig): Record<string, string | null> => ({
  "Described tools":
    described_tools?.map((tool) => `${tool.name}${resultsOf(tool).length > 0 ? " (scripted)" : ""}`).join(", ") ?? null,
  "Simulated user": user ? `${user.model}, for at most ${user.max_turns ?? DEFAULT_MAX_TURNS} turns` : null,
  "The user's goal": user ? (user.goal ?? "Each item's user_goal") : null,
});
