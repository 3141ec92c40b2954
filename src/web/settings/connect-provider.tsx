import { type FormEvent, type ReactNode, useState } from "react";
import { splitModelName } from "../../core/models/model.ts";
import type { AvailableModel, Provider } from "../../core/models/providers.ts";
import { useApi, useApiMutation, useWrite } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { SelectField, TextField } from "../ui/fields.tsx";
import { ErrorNotice, Loaded } from "../ui/states.tsx";
import { AddressField, KeyField, ownAddress, saveAndTest } from "./connection.tsx";
import { describeModel } from "./model-facts.ts";
import { useModels } from "./use-models.ts";

const FORM = "flex flex-col gap-4";

const submitting = (action: () => void) => (event: FormEvent) => {
  event.preventDefault();
  action();
};

/** The first run in two steps: connect a provider, then pick the assistant's model. */
export function ConnectProvider(): ReactNode {
  const query = useApi("list_providers", {});
  return (
    <div className="panel p-5 text-left">
      <Loaded query={query}>
        {({ items }) => <Steps providers={items.filter(({ needs }) => needs !== "none")} />}
      </Loaded>
    </div>
  );
}

function Steps({ providers }: { providers: Provider[] }): ReactNode {
  const [name, setName] = useState((providers.find(({ connected }) => connected) ?? providers[0])?.name);
  const [step, setStep] = useState<"connect" | "pick">("connect");
  const provider = providers.find((each) => each.name === name);
  if (!provider) return null;
  if (step === "pick") return <PickStep provider={provider} onBack={() => setStep("connect")} />;
  return (
    <div className={FORM}>
      <SelectField
        label="Provider"
        value={provider.name}
        options={providers.map(({ name, title }) => ({ value: name, label: title }))}
        onChange={setName}
      />
      <ConnectStep key={provider.name} provider={provider} onDone={() => setStep("pick")} />
    </div>
  );
}

function ConnectStep({ provider, onDone }: { provider: Provider; onDone(): void }): ReactNode {
  const [address, setAddress] = useState(ownAddress(provider));
  const [key, setKey] = useState("");
  const connect = useWrite(saveAndTest, { inlineError: true, onSuccess: ({ ok }) => ok && onDone() });
  const hasAddress = provider.needs === "address" || provider.hints.address !== undefined;
  const refused = connect.data?.ok === false && connect.data.message;
  const change = { name: provider.name, base_url: address.trim() || null, api_key: key.trim() || undefined };
  return (
    <form className={FORM} onSubmit={submitting(() => connect.mutate(change))}>
      {hasAddress && <AddressField provider={provider} value={address} onChange={setAddress} />}
      <KeyField provider={provider} moved={address !== ownAddress(provider)} value={key} onChange={setKey} />
      <ErrorNotice error={connect.error ?? refused} />
      <div className="flex justify-end gap-2">
        {/* Some servers chat but list no models. */}
        {refused && provider.needs === "address" && <Button onClick={onDone}>Go on anyway</Button>}
        <Button type="submit" variant="primary" busy={connect.isPending}>
          Connect
        </Button>
      </div>
    </form>
  );
}

function PickStep({ provider, onBack }: { provider: Provider; onBack(): void }): ReactNode {
  const query = useModels(provider.name);
  return (
    <Loaded query={query}>{({ items }) => <PickForm provider={provider} models={items} onBack={onBack} />}</Loaded>
  );
}

function PickForm({ provider, models, onBack }: { provider: Provider; models: AvailableModel[]; onBack(): void }) {
  const names = models.map(({ model }) => splitModelName(model).name);
  const [name, setName] = useState(names.length === 1 ? (names[0] ?? "") : "");
  const save = useApiMutation("update_settings", { inlineError: true });
  const chosen = models[names.indexOf(name)];
  const field = {
    label: "Model",
    value: name,
    required: true,
    autoFocus: true,
    hint: chosen ? describeModel(chosen) : "The assistant needs one that calls tools, with a window of 16K or more.",
    onChange: setName,
  };
  const options = [{ value: "", label: "Pick a model" }, ...names.map((each) => ({ value: each, label: each }))];
  return (
    <form
      className={FORM}
      onSubmit={submitting(() => save.mutate({ assistant_model: `${provider.name}/${name.trim()}` }))}
    >
      {names.length > 0 ? <SelectField options={options} {...field} /> : <TextField {...field} />}
      <ErrorNotice error={save.error} />
      <div className="flex justify-end gap-2">
        <Button onClick={onBack}>Back</Button>
        <Button type="submit" variant="primary" busy={save.isPending}>
          Use this model
        </Button>
      </div>
    </form>
  );
}
