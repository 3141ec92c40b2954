import { Pencil, Trash2, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { humanize } from "../../core/format.ts";
import type { Item, Rating } from "../../core/workspace/items.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { useApi, useApiMutation } from "../api/queries.ts";
import { RatingScores } from "../examples/rating.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Loaded } from "../ui/states.tsx";
import { Exhibit, OutputValue, Value, valueLine } from "../ui/value.tsx";
import { DeleteItemsDialog } from "./bulk-actions.tsx";
import { ItemDialog } from "./item-dialog.tsx";
import { useRatedScores } from "./task-scores.ts";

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
  const footer = query.data && (
    <>
      <Button icon={Trash2} onClick={() => setDialog("delete")}>
        Delete
      </Button>
      <Button icon={Pencil} onClick={() => setDialog("edit")}>
        Edit
      </Button>
    </>
  );
  return (
    <>
      <Dialog size="drawer" title="Item" footer={footer} onClose={onClose}>
        <Loaded query={query}>{(item) => <ItemDetail item={item} ratings={item.ratings} />}</Loaded>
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

function ItemDetail({ item, ratings }: { item: Item; ratings: Rating[] }): ReactNode {
  const { input, expected, output, checks, metadata, tags, split } = item;
  return (
    <div className="flex flex-col gap-4">
      <div className="flex flex-wrap gap-1">
        <Badge tone="accent">{`${humanize(split)} split`}</Badge>
        {tags.map((tag) => (
          <Badge key={tag}>{tag}</Badge>
        ))}
      </div>
      <Exhibit title="Input">
        <Value value={input} />
      </Exhibit>
      {expected !== null && (
        <Exhibit title="Expected output">
          <OutputValue text={expected} />
        </Exhibit>
      )}
      {output !== null && (
        <Exhibit title="Logged output">
          <OutputValue text={output} />
        </Exhibit>
      )}
      {ratings.map((rating) => (
        <RatingExhibit key={rating.id} item={item} rating={rating} />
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

function RatingExhibit({ item, rating }: { item: Item; rating: Rating }): ReactNode {
  const known = useRatedScores(item.task_id);
  const remove = useApiMutation("delete_rating");
  const ofLogged = rating.output === item.output;
  return (
    <Exhibit
      title={ofLogged ? "Rating of the logged output" : "Rating of another output"}
      aside={
        <IconButton
          small
          icon={X}
          label="Remove this rating"
          busy={remove.isPending}
          onClick={() => remove.mutate({ id: rating.id })}
        />
      }
    >
      <div className="flex flex-col gap-2">
        <RatingScores scores={rating.scores} known={known} />
        {rating.note && <p className="verbatim text-muted">{rating.note}</p>}
        {!ofLogged && <OutputValue text={rating.output} />}
      </div>
    </Exhibit>
  );
}
