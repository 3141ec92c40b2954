import type { ReactNode } from "react";
import type { Person } from "../../core/people/people.ts";
import { useApi, useExtra } from "../api/queries.ts";
import { Checklist } from "../ui/checklist.tsx";

export const useActivePeople = (): Person[] =>
  useExtra(useApi("list_people", {}))?.items.filter(({ revoked_at }) => revoked_at === null) ?? [];

interface RaterChoiceProps {
  people: Person[];
  /** Null for everyone. */
  chosen: string[] | null;
  onChange(chosen: string[] | null): void;
}

export function RaterChoice({ people, chosen, onChange }: RaterChoiceProps): ReactNode {
  return (
    <Checklist
      label="Who rates"
      entries={people.map(({ id, name, role }) => ({ id, name, note: role }))}
      chosen={chosen ?? people.map(({ id }) => id)}
      onChange={(ids) => onChange(ids.length === people.length ? null : ids)}
    />
  );
}
