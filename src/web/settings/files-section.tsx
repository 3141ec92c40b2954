import { FileUp } from "lucide-react";
import type { ReactNode } from "react";
import { formatMoment } from "../../core/format.ts";
import type { Upload } from "../../core/workspace/items.ts";
import { api } from "../api/client.ts";
import { useApiList } from "../api/queries.ts";
import { EmptyState } from "../ui/states.tsx";
import { DeleteButton, ListSection, Row } from "./rows.tsx";

export function FilesSection(): ReactNode {
  return (
    <ListSection
      title="Files"
      description="Uploads are kept in the workspace. Deleting one frees its space and erases it."
      query={useApiList("list_uploads", {})}
      row={(upload) => <FileRow upload={upload} />}
      empty={
        <EmptyState icon={FileUp} title="No files">
          Files that you import or attach to a message are listed here.
        </EmptyState>
      }
    />
  );
}

const formatSize = (bytes: number): string =>
  bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;

function FileRow({ upload: { id, name, size, created_at } }: { upload: Upload }): ReactNode {
  const remove = (
    <DeleteButton
      of={name}
      warning="Items that were imported from it stay. The assistant can no longer read it."
      action={() => api.call("delete_upload", { id })}
    />
  );
  return <Row title={name} detail={`${formatSize(size)} · ${formatMoment(created_at)}`} actions={remove} />;
}
