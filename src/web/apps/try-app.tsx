import { Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { parseJson } from "../../core/json.ts";
import type { App } from "../../core/workspace/apps.ts";
import { ItemInput } from "../../core/workspace/items.ts";
import { api } from "../api/client.ts";
import { useMutationOnce } from "../api/queries.ts";
import { OutputView, trialSummary } from "../examples/output-view.tsx";
import { Button } from "../ui/button.tsx";
import { Segmented, TextArea } from "../ui/fields.tsx";
import { Section } from "../ui/page.tsx";
import { ErrorNotice } from "../ui/states.tsx";

const FORMS = [
  { value: "text", label: "Text" },
  { value: "json", label: "Columns or chat" },
] as const;

export function TryApp({ app: { id } }: { app: App }): ReactNode {
  const [form, setForm] = useState<"text" | "json">("text");
  const [typed, setTyped] = useState("");

  async function send(request: { form: typeof form; typed: string }) {
    const input = ItemInput.safeParse(request.form === "text" ? request.typed : parseJson(request.typed)).data;
    if (input !== undefined) return api.call("try_app", { id, input });
    throw new Error('Write JSON: columns as {"question": "…"}, or a chat as [{"role": "user", "content": "…"}].');
  }
  const trial = useMutationOnce({ mutationFn: send });

  return (
    <Section
      title="Try it"
      description="One call, not scored or stored."
      actions={<Segmented label="Form of the input" options={FORMS} value={form} onChange={setForm} />}
    >
      <form
        className="panel flex flex-col gap-3 p-4"
        onSubmit={(event) => {
          event.preventDefault();
          trial.mutate({ form, typed });
        }}
      >
        <TextArea
          label="Input"
          rows={2}
          mono={form === "json"}
          placeholder={form === "json" ? '{"question": "…"}' : undefined}
          value={typed}
          onChange={setTyped}
        />
        <div className="flex items-center gap-3">
          <Button type="submit" icon={Play} busy={trial.isPending}>
            Run
          </Button>
          <p role="status" className="text-xs text-muted">
            {trial.data && trialSummary(trial.data)}
          </p>
        </div>
        <ErrorNotice error={trial.error} />
        {trial.data && <OutputView output={trial.data.output} />}
      </form>
    </Section>
  );
}
