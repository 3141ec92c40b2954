import { type ComponentProps, type ReactNode, useRef } from "react";
import { flushSync } from "react-dom";
import { Button } from "../ui/button.tsx";
import { TextArea } from "../ui/fields.tsx";

type TemplateFieldProps = ComponentProps<typeof TextArea> & { variables: string[] };

/** A text area with a button for each `{{variable}}`, which puts it at the caret. */
export function TemplateField({ variables, className = "", ...field }: TemplateFieldProps): ReactNode {
  const ref = useRef<HTMLTextAreaElement>(null);

  function insert(placeholder: string): void {
    const box = ref.current;
    if (!box) return;
    const { value, selectionStart: from, selectionEnd: to } = box;
    flushSync(() => field.onChange(value.slice(0, from) + placeholder + value.slice(to)));
    box.focus();
    box.setSelectionRange(from + placeholder.length, from + placeholder.length);
  }

  return (
    <div className={`flex min-w-0 flex-col gap-2 ${className}`}>
      <TextArea {...field} ref={ref} />
      <div className="flex flex-wrap items-center gap-1.5">
        <span className="text-xs text-muted">Insert</span>
        {[...new Set(variables)].map((name) => (
          <Button key={name} small className="max-w-full font-mono font-normal" onClick={() => insert(`{{${name}}}`)}>
            <span className="truncate">{`{{${name}}}`}</span>
          </Button>
        ))}
      </div>
    </div>
  );
}
