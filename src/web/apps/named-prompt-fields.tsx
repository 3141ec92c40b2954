import { Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { AppPromptName } from "../../core/workspace/apps.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { TextArea, TextField } from "../ui/fields.tsx";

export type NamedPrompt = [name: string, text: string];

interface NamedPromptFieldsProps {
  prompts: NamedPrompt[];
  onChange(prompts: NamedPrompt[]): void;
}

export function problemWithName(prompts: NamedPrompt[], index: number): string | undefined {
  const names = prompts.map(([name]) => name.trim());
  const name = names[index] ?? "";
  if (name === "") return undefined;
  if (!AppPromptName.safeParse(name).success) return "Use a letter, and then letters, digits, _, . or -.";
  return names.indexOf(name) < index ? "Another prompt has this name." : undefined;
}

export function NamedPromptFields({ prompts, onChange }: NamedPromptFieldsProps): ReactNode {
  return (
    <fieldset className="flex min-w-0 flex-col gap-3">
      <legend className="font-medium">Named prompts</legend>
      <p className="text-xs text-muted">
        The app is given these with every call. If it uses them, you and the assistant can try other texts without
        changing its code.
      </p>
      {prompts.map(([name, text], index) => (
        <div key={index} className="grid grid-cols-[10rem_1fr_auto] items-start gap-3">
          <TextField
            label={`Name of prompt ${index + 1}`}
            required
            placeholder="answer"
            error={problemWithName(prompts, index)}
            value={name}
            onChange={(typed) => onChange(prompts.with(index, [typed, text]))}
          />
          <TextArea
            label={`Text of prompt ${index + 1}`}
            value={text}
            onChange={(typed) => onChange(prompts.with(index, [name, typed]))}
          />
          <IconButton
            icon={Trash2}
            className="mt-6"
            label={`Remove prompt ${index + 1}`}
            onClick={() => onChange(prompts.toSpliced(index, 1))}
          />
        </div>
      ))}
      <Button small icon={Plus} className="w-fit" onClick={() => onChange([...prompts, ["", ""]])}>
        Add a prompt
      </Button>
    </fieldset>
  );
}
