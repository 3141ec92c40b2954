import type { ReactNode } from "react";
import type { PromptText } from "../../core/workspace/prompts.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { WHOLE_INPUT } from "../../core/workspace/template.ts";
import { TextArea } from "../ui/fields.tsx";
import { TemplateField } from "./template-field.tsx";

interface PromptFieldsProps {
  task: TaskDetail;
  text: PromptText;
  onChange(text: PromptText): void;
}

export function PromptFields({ task, text, onChange }: PromptFieldsProps): ReactNode {
  const setSystem = (typed: string) => onChange({ system: typed || null, template: text.template });
  const setTemplate = (typed: string) => onChange({ system: text.system, template: typed || null });
  return (
    <>
      <TextArea label="System" optional rows={5} value={text.system ?? ""} onChange={setSystem} />
      <TemplateField
        label="User message"
        optional
        placeholder="Left empty, the item's input is sent as it is."
        variables={[...task.dataset.columns, WHOLE_INPUT]}
        value={text.template ?? ""}
        onChange={setTemplate}
      />
    </>
  );
}
