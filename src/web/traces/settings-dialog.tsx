import { Plus, X } from "lucide-react";
import { type ReactNode, useDeferredValue, useState } from "react";
import { formatCount } from "../../core/format.ts";
import { COMMON_MASKS, type Mask, type TraceSettings } from "../../core/traces/settings.ts";
import { skipToken, useApi, useApiMutation } from "../api/queries.ts";
import { isOwner } from "../people/me.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Dialog, FormDialog } from "../ui/dialog.tsx";
import { changedFields, numberOrUnset, TextField } from "../ui/fields.tsx";
import { Menu } from "../ui/menu.tsx";
import { Section } from "../ui/page.tsx";
import { ErrorNotice, Loaded, Notice } from "../ui/states.tsx";

const TITLE = "Retention and masks";
const MOST_MASKS = 20;

interface TraceSettingsDialogProps {
  projectId: string | undefined;
  /** What the project's traces take now. */
  bytes: number;
  onClose(): void;
}

export function TraceSettingsDialog(props: TraceSettingsDialogProps): ReactNode {
  const query = useApi("get_trace_settings", { project_id: props.projectId }, { staleTime: 0 });
  if (query.data && query.isFetchedAfterMount) return <SettingsForm {...props} settings={query.data} />;
  return (
    <Dialog title={TITLE} onClose={props.onClose}>
      <Loaded query={{ ...query, data: undefined }}>{() => null}</Loaded>
    </Dialog>
  );
}

const textsOf = ({ retention_days, retention_mib, held_back_percent }: TraceSettings) => ({
  retention_days: String(retention_days),
  retention_mib: String(retention_mib),
  held_back_percent: String(held_back_percent),
});

function SettingsForm({
  projectId,
  bytes,
  settings,
  onClose,
}: TraceSettingsDialogProps & { settings: TraceSettings }): ReactNode {
  const [opened] = useState(settings);
  const [typed, setTyped] = useState(textsOf(opened));
  const [masks, setMasks] = useState(opened.masks);
  const save = useApiMutation("update_trace_settings", { inlineError: true, onSuccess: onClose });
  const number = (name: keyof typeof typed) => ({
    type: "number",
    required: true,
    value: typed[name],
    onChange: (text: string) => setTyped({ ...typed, [name]: text }),
  });
  const isLowered = (["retention_days", "retention_mib"] as const).some(
    (name) => typed[name] !== "" && Number(typed[name]) < opened[name],
  );

  function submit(): void {
    const numbers = Object.entries(changedFields(textsOf(opened), typed)).map(([name, text]) => [
      name,
      numberOrUnset(text),
    ]);
    save.mutate({
      project_id: projectId,
      ...Object.fromEntries(numbers),
      masks: masks === opened.masks ? undefined : masks,
    });
  }

  return (
    <FormDialog
      title={TITLE}
      description={`For this project's traces.${isOwner() ? "" : " Only an owner can change them."}`}
      disabled={!isOwner()}
      submitLabel="Save"
      status={save}
      onSubmit={submit}
      onClose={onClose}
    >
      <fieldset disabled={!isOwner()} className="flex min-w-0 flex-col gap-4">
        <div className="grid grid-cols-3 gap-3">
          <TextField
            label="Days to keep"
            hint="Counted from arrival."
            min={1}
            max={36_500}
            {...number("retention_days")}
          />
          <TextField
            label="Most MiB"
            hint={`They take ${formatCount(Math.ceil(bytes / 2 ** 20))} MiB now.`}
            min={1}
            {...number("retention_mib")}
          />
          <TextField
            label="Percent held back"
            hint="From agents, for test items."
            min={0}
            max={100}
            {...number("held_back_percent")}
          />
        </div>
        {isLowered && <Notice tone="warning">Saving deletes the traces that are past the lower limit.</Notice>}
        <MaskFields masks={masks} onChange={setMasks} />
      </fieldset>
    </FormDialog>
  );
}

function MaskFields({ masks, onChange }: { masks: Mask[]; onChange(masks: Mask[]): void }): ReactNode {
  const [sample, setSample] = useState("");
  const trial = useDeferredValue({ masks: masks.filter(({ name, pattern }) => name.trim() && pattern), text: sample });
  const tried = useApi("try_trace_masks", sample ? trial : skipToken, { keepPrevious: true });
  const offered = COMMON_MASKS.filter((common) => !masks.some(({ pattern }) => pattern === common.pattern));
  const items = [...offered, { name: "", pattern: "" }].map((mask) => ({
    label: mask.name ? `Any ${mask.name}` : "A pattern of my own",
    separated: !mask.name,
    onSelect: () => onChange([...masks, mask]),
  }));
  const add = masks.length < MOST_MASKS && (
    <Menu items={items}>
      <Button icon={Plus}>Add a mask</Button>
    </Menu>
  );
  return (
    <Section
      title="Masks"
      description="A match is replaced before it is stored. Stored traces stay as they are."
      actions={add}
    >
      {masks.map((mask, index) => {
        const change = (part: Partial<Mask>) => onChange(masks.with(index, { ...mask, ...part }));
        return (
          <fieldset
            key={index}
            aria-label={`Mask ${index + 1}`}
            className="grid grid-cols-[10rem_1fr_auto] items-end gap-2"
          >
            <TextField label="Name" required maxLength={200} value={mask.name} onChange={(name) => change({ name })} />
            <TextField
              label="Regular expression"
              required
              maxLength={2000}
              spellCheck={false}
              value={mask.pattern}
              onChange={(pattern) => change({ pattern })}
            />
            <IconButton icon={X} label="Remove this mask" onClick={() => onChange(masks.toSpliced(index, 1))} />
          </fieldset>
        );
      })}
      {masks.length > 0 && (
        <>
          <TextField
            label="Try them on a text"
            optional
            className="mt-2"
            maxLength={10_000}
            hint={sample && tried.data?.text}
            value={sample}
            onChange={setSample}
          />
          <ErrorNotice error={tried.error} />
        </>
      )}
    </Section>
  );
}
