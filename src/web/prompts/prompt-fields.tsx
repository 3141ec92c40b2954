import { type ReactNode, useRef } from "react";
import { flushSync } from "react-dom";
import type { PromptText } from "../../core/workspace/prompts.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { WHOLE_INPUT } from "../../core/workspace/template.ts";
import { Button } from "../ui/button.tsx";
import { TextArea } from "../ui/fields.tsx";

interface PromptFieldsProps {
  task: TaskDetail;
  text: PromptText;
  onChange(text: PromptText): void;
}

export function PromptFields({ task, text, onChange }: PromptFieldsProps): ReactNode {
  const templateBox = useRef<HTMLTextAreaElement>(null);
  const setSystem = (typed: string) => onChange({ system: typed || null, template: text.template });
  const setTemplate = (typed: string) => onChange({ system: text.system, template: typed || null });

  function insert(placeholder: string): void {
    const box = templateBox.current;
    if (!box) return;
    const { value, selectionStart: from, selectionEnd: to } = box;
    flushSync(() => setTemplate(value.slice(0, from) + placeholder + value.slice(to)));
    box.focus();
    box.setSelectionRange(from + placeholder.length, from + placeholder.length);
  }

  return (
    <>
      <TextArea label="System" optional rows={5} value={text.system ?? ""} onChange={setSystem} />
      <TextArea
        ref={templateBox}
        label="User message"
        optional
        placeholder="Left empty, the item's input is sent as it is."
        value={text.template ?? ""}
        onChange={setTemplate}
      />
      <div className="-mt-2 flex flex-wrap items-center gap-1.5">
        <span className="text-xs text-muted">Insert</span>
        {[...new Set([...task.dataset.columns, WHOLE_INPUT])].map((column) => (
          <Button
            key={column}
            small
            className="max-w-full font-mono font-normal"
            onClick={() => insert(`{{${column}}}`)}
          >
            <span className="truncate">{`{{${column}}}`}</span>
          </Button>
        ))}
      </div>
    </>
  );
}
