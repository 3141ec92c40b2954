import { Boxes, Pencil, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { formatCompact, formatCount } from "../../core/format.ts";
import type { AvailableModel, ModelOverride } from "../../core/models/providers.ts";
import { useApi, useExtra } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { Badge } from "../ui/badge.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { SearchBox } from "../ui/fields.tsx";
import { Section } from "../ui/page.tsx";
import { EmptyState, Loaded, Notice } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { formatRate } from "./model-facts.ts";
import { PriceDialog } from "./price-dialog.tsx";
import { useModels } from "./use-models.ts";

const MOST_ROWS = 100;
const NUMBER = "w-22 text-right tabular-nums";
const UNKNOWN = <span className="text-muted">Unknown</span>;

const rate = (usd: number | undefined): ReactNode => (usd === undefined ? UNKNOWN : formatRate(usd));

export function PricesSection(): ReactNode {
  const query = useModels();
  const overrides = useExtra(useApi("list_model_overrides", {}))?.items ?? [];
  const [search, setSearch] = useState("");
  const [editing, setEditing] = useState<AvailableModel | "new" | null>(null);
  return (
    <Section
      title="Models and prices"
      description="US dollars per million tokens, from a bundled catalogue unless you set your own."
      actions={
        <Button icon={Plus} onClick={() => setEditing("new")}>
          Set a price
        </Button>
      }
    >
      <Loaded query={query}>
        {({ items, providers }) => (
          <>
            {providers.map(
              ({ name, error }) =>
                error && (
                  <Notice key={name} tone="warning">
                    The models of {name} could not be listed: {error}
                  </Notice>
                ),
            )}
            {items.length + overrides.length === 0 ? (
              <NoModels />
            ) : (
              <>
                <SearchBox label="Search models" value={search} onChange={setSearch} />
                <ModelTable models={items} overrides={overrides} search={search} onEdit={setEditing} />
              </>
            )}
          </>
        )}
      </Loaded>
      {editing && (
        <PriceDialog
          known={editing === "new" ? undefined : editing}
          overrides={overrides}
          onClose={() => setEditing(null)}
        />
      )}
    </Section>
  );
}

function NoModels(): ReactNode {
  const action = (
    <Link href={paths.settings("providers")} className="btn">
      Connect a provider
    </Link>
  );
  return (
    <EmptyState icon={Boxes} title="No models yet" action={action}>
      The models of every connected provider are listed here.
    </EmptyState>
  );
}

interface ModelTableProps {
  models: AvailableModel[];
  overrides: ModelOverride[];
  search: string;
  onEdit(model: AvailableModel): void;
}

function ModelTable({ models, overrides, search, onEdit }: ModelTableProps): ReactNode {
  const own = new Set(overrides.map(({ model }) => model));
  // The user's own come first, also where no provider lists them.
  const rows = [
    ...overrides.map((override) => models.find(({ model }) => model === override.model) ?? override),
    ...models.filter(({ model }) => !own.has(model)),
  ].filter(({ model }) => model.toLowerCase().includes(search.trim().toLowerCase()));
  const columns: Array<Column<AvailableModel>> = [
    {
      header: "Model",
      cell: ({ model }) => (
        <div className="flex items-center gap-2">
          <span className="truncate" title={model}>
            {model}
          </span>
          {own.has(model) && <Badge tone="accent">Set by you</Badge>}
        </div>
      ),
    },
    { header: "Input", className: NUMBER, cell: ({ price }) => rate(price?.input) },
    {
      header: "Cached",
      className: `${NUMBER} @max-2xl:hidden`,
      cell: ({ price }) => rate(price?.cache_read ?? price?.input),
    },
    { header: "Output", className: NUMBER, cell: ({ price }) => rate(price?.output) },
    {
      header: "Window",
      className: `${NUMBER} @max-lg:hidden`,
      cell: ({ context_window }) => (context_window === null ? UNKNOWN : formatCompact(context_window)),
    },
    {
      header: "Actions",
      hideHeader: true,
      className: "w-12",
      cell: (row) => (
        <IconButton small icon={Pencil} label={`Set the price of ${row.model}`} onClick={() => onEdit(row)} />
      ),
    },
  ];
  if (rows.length === 0) return <p className="py-8 text-center text-muted">No model's name contains that.</p>;
  return (
    <>
      <Table label="Models" columns={columns} rows={rows.slice(0, MOST_ROWS)} rowKey={({ model }) => model} />
      {rows.length > MOST_ROWS && (
        <p className="text-muted">
          These are the first {MOST_ROWS} of {formatCount(rows.length)}. Search for the others.
        </p>
      )}
    </>
  );
}
