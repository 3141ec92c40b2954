import { type ReactNode, useState } from "react";
import type { InputOf, Schemas } from "../../core/client.ts";
import { FIRST_OWNER_ID, type Person } from "../../core/people/people.ts";
import { Role } from "../../core/people/roles.ts";
import { api } from "../api/client.ts";
import { useWrite } from "../api/queries.ts";
import { type BudgetFields, fieldsOf, readBudget } from "../assistant/decisions/budget-fields.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { SelectField, TextField, wordOptions } from "../ui/fields.tsx";

export const ROLE_HINTS: Record<Role, string> = {
  rater: "Can only rate what is in their review queues.",
  member: "Can work, spend and use the assistant, but can't change keys, programs, addresses or people.",
  owner: "Can do everything, which includes running programs on the server.",
};

const UNITS = [
  ["usd", "Dollars"],
  ["tokens", "Tokens"],
  ["calls", "Calls"],
] as const;

interface PersonDialogProps {
  person?: Person;
  onAdded(person: Schemas["PersonWithToken"]): void;
  onClose(): void;
}

export function PersonDialog({ person, onAdded, onClose }: PersonDialogProps): ReactNode {
  const [name, setName] = useState(person?.name ?? "");
  const [role, setRole] = useState<Role>(person?.role ?? "rater");
  const [ceiling, setCeiling] = useState(fieldsOf(person?.monthly_ceiling ?? {}));
  const [errors, setErrors] = useState<Partial<BudgetFields>>({});
  const save = useWrite(
    async (fields: InputOf<"add_person">) => {
      if (person) await api.call("update_person", { id: person.id, ...fields });
      else onAdded(await api.call("add_person", fields));
    },
    { inlineError: true, onSuccess: onClose },
  );

  function submit(): void {
    const isLimited = role === "member" && Object.values(ceiling).some((text) => text.trim() !== "");
    const read = isLimited ? readBudget(ceiling, false) : { budget: null, errors: undefined };
    setErrors(read.errors ?? {});
    if (!read.errors) save.mutate({ name, role, monthly_ceiling: read.budget });
  }

  return (
    <FormDialog
      size="small"
      title={person ? `Edit ${person.name}` : "Add a person"}
      submitLabel={person ? "Save" : "Add"}
      status={save}
      onClose={onClose}
      onSubmit={submit}
    >
      <TextField required maxLength={200} label="Name" value={name} onChange={setName} />
      {person?.id !== FIRST_OWNER_ID && (
        <SelectField
          label="Role"
          hint={ROLE_HINTS[role]}
          value={role}
          options={wordOptions(Role.options)}
          onChange={setRole}
        />
      )}
      {role === "member" && (
        <fieldset className="grid grid-cols-3 gap-x-3">
          <legend className="mb-1 text-muted">The most that they may spend in a month. Empty is no limit.</legend>
          {UNITS.map(([unit, label]) => (
            <TextField
              key={unit}
              label={label}
              inputMode="decimal"
              error={errors[unit]}
              value={ceiling[unit]}
              onChange={(text) => setCeiling({ ...ceiling, [unit]: text })}
            />
          ))}
        </fieldset>
      )}
    </FormDialog>
  );
}
