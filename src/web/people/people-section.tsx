import { type ReactNode, useState } from "react";
import type { Schemas } from "../../core/client.ts";
import { formatCost, humanize, plural } from "../../core/format.ts";
import { formatCeiling, formatTokens } from "../../core/models/format-spend.ts";
import { FIRST_OWNER_ID, type Person } from "../../core/people/people.ts";
import { api } from "../api/client.ts";
import { useApi, useApiMutation } from "../api/queries.ts";
import { DeleteButton, ListSection, Row, RowButton } from "../settings/rows.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { Dialog, FormDialog } from "../ui/dialog.tsx";
import { isOwner, me } from "./me.ts";
import { PersonDialog, ROLE_HINTS } from "./person-dialog.tsx";

type Invited = Schemas["PersonWithToken"];

export function PeopleSection(): ReactNode {
  const query = useApi("list_people", {});
  const [invited, setInvited] = useState<Invited | null>(null);
  const add = {
    label: "Add a person",
    dialog: (close: () => void) => <PersonDialog onAdded={setInvited} onClose={close} />,
  };
  return (
    <>
      <ListSection
        title="People"
        description="Each has a link of their own, and their name is on what they make and rate."
        query={{ ...query, data: query.data?.items }}
        add={isOwner() ? add : undefined}
        row={(person) => (
          <Row
            title={person.name}
            badges={
              <>
                <Badge tone={person.revoked_at === null ? "accent" : "neutral"}>
                  {person.revoked_at === null ? humanize(person.role) : "Revoked"}
                </Badge>
                {person.id === me().id && <Badge>You</Badge>}
              </>
            }
            detail={detailOf(person)}
            actions={isOwner() && <Actions person={person} onInvited={setInvited} />}
          />
        )}
      />
      {invited && <LinkDialog invited={invited} onClose={() => setInvited(null)} />}
    </>
  );
}

function detailOf({ id, role, revoked_at, monthly_ceiling, spent_this_month: spent }: Person): string {
  if (id === FIRST_OWNER_ID) return "Holds the server's own token.";
  if (revoked_at !== null) return "Has no access. What they made and rated stays.";
  if (!spent || role === "rater") return ROLE_HINTS[role];
  const ceiling = monthly_ceiling ? `. At most ${formatCeiling(monthly_ceiling)}` : "";
  return `This month: ${formatCost(spent.usd)}, ${formatTokens(spent.tokens)}, ${plural(spent.calls, "call")}${ceiling}.`;
}

interface ActionsProps {
  person: Person;
  onInvited(invited: Invited): void;
}

function Actions({ person, onInvited }: ActionsProps): ReactNode {
  const { id, name, revoked_at } = person;
  // Revoking one's own token would close the page before the new link could be read.
  const isOther = id !== FIRST_OWNER_ID && id !== me().id;
  return (
    <>
      <RowButton
        verb="Edit"
        of={name}
        dialog={(close) => <PersonDialog person={person} onAdded={onInvited} onClose={close} />}
      />
      {isOther && (
        <RowButton
          verb="New link"
          of={name}
          dialog={(close) => <RenewDialog person={person} onInvited={onInvited} onClose={close} />}
        />
      )}
      {isOther && revoked_at === null && (
        <DeleteButton
          verb="Revoke"
          of={name}
          warning="Their link stops working at once, and their jobs pause. What they made and rated stays."
          action={() => api.call("revoke_person", { id })}
        />
      )}
    </>
  );
}

function RenewDialog({
  person: { id, name, revoked_at },
  onInvited,
  onClose,
}: ActionsProps & { onClose(): void }): ReactNode {
  const renew = useApiMutation("renew_person_token", {
    inlineError: true,
    onSuccess(invited) {
      onClose();
      onInvited(invited);
    },
  });
  return (
    <FormDialog
      size="small"
      title={`Give ${name} a new link?`}
      submitLabel="Make a new link"
      status={renew}
      onClose={onClose}
      onSubmit={() => renew.mutate({ id })}
    >
      {revoked_at === null ? "Their present link and token stop working at once." : "It gives them their access back."}
    </FormDialog>
  );
}

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

function LinkDialog({ invited: { name, link, token }, onClose }: { invited: Invited; onClose(): void }): ReactNode {
  const secrets = { Link: location.origin + link, Token: token };
  return (
    <Dialog
      title={`${name}'s link`}
      description="Copy it now. Only its hash is stored, so it can't be shown again. The token is for scripts that call the API."
      footer={
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      }
      onClose={onClose}
    >
      <div className="flex flex-col gap-2">
        {Object.entries(secrets).map(([label, text]) => (
          <div key={label} className="flex items-center gap-2 rounded-field bg-base-200 px-3 py-2">
            <span className="w-12 shrink-0 text-muted">{label}</span>
            <code className="min-w-0 flex-1 font-mono text-xs break-all">{text}</code>
            <CopyButton text={text} label={`Copy the ${label.toLowerCase()}`} />
          </div>
        ))}
        <p className="text-muted">To try it yourself, use a private window: it signs a browser in as {name}.</p>
        {LOOPBACK.includes(location.hostname) && (
          <p className="text-muted">
            This address works only on this machine. For others, serve with <code className="font-mono">--host</code>{" "}
            and put that name in the link.
          </p>
        )}
      </div>
    </Dialog>
  );
}
