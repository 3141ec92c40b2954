import type { ReactNode } from "react";
import type { InputOf } from "../../core/client.ts";
import { useApiMutation } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { ErrorNotice } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";

/** Fields with one Save button, which stores `change`. */
export function SettingsForm({
  change,
  children,
}: {
  change: InputOf<"update_settings">;
  children: ReactNode;
}): ReactNode {
  const save = useApiMutation("update_settings", { inlineError: true, onSuccess: () => toast("Settings saved") });
  return (
    <form
      className="flex flex-col gap-6"
      onSubmit={(event) => {
        event.preventDefault();
        save.mutate(change);
      }}
    >
      {children}
      <ErrorNotice error={save.error} />
      <Button type="submit" variant="primary" className="self-end" busy={save.isPending}>
        Save
      </Button>
    </form>
  );
}
