import { Check, Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { humanize } from "../../core/format.ts";
import { Id } from "../../core/ids.ts";
import type { Item } from "../../core/workspace/items.ts";
import type { Rating } from "../../core/workspace/ratings.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { useApi, useApiMutation } from "../api/queries.ts";
import { RatingForm } from "../examples/rating-form.tsx";
import { paths } from "../frame/paths.ts";
import { myRating } from "../people/me.ts";
import { Badge } from "../ui/badge.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Loaded } from "../ui/states.tsx";
import { Exhibit, OutputValue, Value, valueLine } from "../ui/value.tsx";
import { DeleteItemsDialog } from "./bulk-actions.tsx";
import { ItemDialog } from "./item-dialog.tsx";

interface ItemDrawerProps {
  task: TaskDetail;
  itemId: string;
  onDeleted(): void;
  onClose(): void;
}

export function ItemDrawer({ task, itemId, onDeleted, onClose }: ItemDrawerProps): ReactNode {
  const query = useApi("get_item", { id: itemId });
  const [dialog, setDialog] = useState<"edit" | "delete" | null>(null);
  const close = () => setDialog(null);
  const confirm = useApiMutation("update_item");
  const footer = query.data && (
    <>
      <Button icon={Trash2} onClick={() => setDialog("delete")}>
        Delete
      </Button>
      {query.data.synthetic && !query.data.confirmed && (
        <Button icon={Check} busy={confirm.isPending} onClick={() => confirm.mutate({ id: itemId, confirmed: true })}>
          Confirm
        </Button>
      )}
      <Button icon={Pencil} onClick={() => setDialog("edit")}>
        Edit
      </Button>
    </>
  );
  return (
    <>
      <Dialog size="drawer" title="Item" footer={footer} onClose={onClose}>
        <Loaded query={query}>
          {(item) => <ItemDetail projectId={task.project_id} item={item} ratings={item.ratings} />}
        </Loaded>
      </Dialog>
      {dialog === "edit" && <ItemDialog task={task} item={query.data} onClose={close} />}
      {dialog === "delete" && (
        <DeleteItemsDialog
          selection={{ task_id: task.id, ids: [itemId] }}
          count={1}
          onDone={onDeleted}
          onClose={close}
        />
      )}
    </>
  );
}

function ItemDetail({ projectId, item, ratings }: { projectId: string; item: Item; ratings: Rating[] }): ReactNode {
  const { input, expected, output, checks, metadata, tags, split } = item;
  return (
    <div className="flex flex-col gap-4">
      <div className="flex flex-wrap gap-1">
        <Badge tone="accent">{`${humanize(split)} split`}</Badge>
        {item.synthetic && <Badge tone={item.confirmed ? "neutral" : "warning"}>Model-written</Badge>}
        {item.synthetic && !item.confirmed && <Badge tone="warning">Model-labelled</Badge>}
        {item.confirmed && <Badge tone="success">Confirmed by a person</Badge>}
        {item.group !== null && (
          <Badge className="max-w-full">
            <span className="truncate">Group: {item.group}</span>
          </Badge>
        )}
        {tags.map((tag) => (
          <Badge key={tag}>{tag}</Badge>
        ))}
        {typeof metadata.trace_id === "string" && Id.safeParse(metadata.trace_id).success && (
          <Link href={paths.trace(projectId, metadata.trace_id)} className="text-link ml-auto">
            Open its trace
          </Link>
        )}
      </div>
      <Exhibit title="Input">
        <Value value={input} />
      </Exhibit>
      {expected !== null && (
        <Exhibit title="Expected output">
          <OutputValue text={expected} />
        </Exhibit>
      )}
      {item.also_accepted.length > 0 && (
        <Exhibit title="Other right answers">
          <Value value={item.also_accepted} />
        </Exhibit>
      )}
      {output !== null && (
        <Exhibit title="Logged output">
          <OutputValue text={output} />
        </Exhibit>
      )}
      {[...new Set([output ?? [], ratings.map((rating) => rating.output)].flat())].map((rated) => (
        <OutputRating key={rated} item={item} output={rated} rating={myRating(ratings, rated)} />
      ))}
      {checks.length > 0 && (
        <Exhibit title="Checks">
          <Value value={checks.map(valueLine)} />
        </Exhibit>
      )}
      {Object.keys(metadata).length > 0 && (
        <Exhibit title="Metadata">
          <Value value={metadata} />
        </Exhibit>
      )}
    </div>
  );
}

function OutputRating({ item, output, rating }: { item: Item; output: string; rating: Rating | undefined }): ReactNode {
  const remove = useApiMutation("delete_rating");
  const ofLogged = output === item.output;
  return (
    <>
      {!ofLogged && (
        <Exhibit title="Another output">
          <OutputValue text={output} />
        </Exhibit>
      )}
      <RatingForm
        title={ofLogged ? "Rating of the logged output" : "Rating of that output"}
        itemId={item.id}
        output={output}
        aside={
          rating && (
            <IconButton
              small
              icon={Trash2}
              label="Remove this rating"
              busy={remove.isPending}
              onClick={() => remove.mutate({ id: rating.id })}
            />
          )
        }
      />
    </>
  );
}
