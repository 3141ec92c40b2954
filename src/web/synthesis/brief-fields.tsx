import type { ReactNode } from "react";
import type { Brief } from "../../core/synthesis/item-plans.ts";
import { ModelField } from "../settings/model-field.tsx";
import { TextArea } from "../ui/fields.tsx";

export function BriefFields({ brief, onChange }: { brief: Brief; onChange(changes: Partial<Brief>): void }): ReactNode {
  return (
    <>
      <TextArea
        label="Description"
        required
        rows={4}
        hint="What comes in, who sends it, and what a right answer is."
        value={brief.description}
        onChange={(description) => onChange({ description })}
      />
      <TextArea
        label="Examples"
        optional
        rows={2}
        hint="A few real inputs, in any form. The task's own train items are shown too."
        value={brief.examples}
        onChange={(examples) => onChange({ examples })}
      />
      <ModelField
        label="Model that writes"
        value={brief.model}
        onChange={(model) => onChange({ model: model.trim() })}
      />
    </>
  );
}
