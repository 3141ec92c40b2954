import { CloudOff, MessageSquareOff } from "lucide-react";
import { type ReactNode, use, useEffect, useId, useRef } from "react";
import { Link } from "wouter";
import { isWorking, needsUser, statusOf } from "../../core/conversation/control.ts";
import type { Attachment } from "../../core/conversation/messages.ts";
import type { ConversationState } from "../../core/conversation/state.ts";
import { newId } from "../../core/ids.ts";
import { isPractice } from "../../core/models/practice.ts";
import { paths } from "../frame/paths.ts";
import { useScope } from "../frame/scope.tsx";
import type { Viewing } from "../frame/viewing.ts";
import { useConnection } from "../live/index.tsx";
import { send } from "../live/outbox.ts";
import { isOwner } from "../people/me.ts";
import { EmptyState, Loading } from "../ui/states.tsx";
import { Composer } from "./composer/composer.tsx";
import { attach, NEW } from "./composer/drafts.ts";
import { DropZone } from "./composer/drop-zone.tsx";
import { Ended } from "./composer/ended.tsx";
import { useFocusFallback } from "./composer/focus.ts";
import { usePending } from "./composer/pending.ts";
import { Queue } from "./composer/queue.tsx";
import { ApprovalBox } from "./decisions/approval.tsx";
import { ConsentRequest } from "./decisions/consent.tsx";
import { Stop } from "./decisions/stop.tsx";
import { type Family, UNSTARTED } from "./family.ts";
import { Footer } from "./footer/footer.tsx";
import { loadMarkdown } from "./markdown/markdown.tsx";
import { useModel } from "./model.ts";
import { ConversationLink, OpenConversation } from "./navigation.tsx";
import { TabStrip } from "./tab-strip.tsx";
import { ParentName } from "./transcript/messages.tsx";
import { COLUMN, Transcript } from "./transcript/transcript.tsx";
import { FirstRun, Greeting, Starters } from "./welcome.tsx";

interface ConversationViewProps {
  family: Family;
  /** The page beside the chat, which the model is told about with each message. */
  viewing?: Viewing | null;
}

/** Tabs, transcript and composer: all that the page and the dock share. */
export function ConversationView({ family, viewing }: ConversationViewProps): ReactNode {
  const { id, transcript, summary, names, main, subagents, atWork } = family;
  const open = use(OpenConversation);
  const panelId = useId();
  const field = useRef<HTMLTextAreaElement>(null);
  const keepsFocus = useFocusFallback(field);
  const { project } = useScope();
  const { model } = useModel(summary);
  const firstRun = model === null || isPractice(model);
  const { state, received } = typeof transcript === "object" ? transcript : UNSTARTED;
  const { arriving, ...waiting } = usePending(id, { state, received });
  useEffect(loadMarkdown, []);
  if (transcript === "gone") return <Gone />;

  function onSend(content: string, attachments: Attachment[]): void {
    const conversation_id = id ?? newId("conv");
    // Making a conversation twice is harmless, and a message may be the first to reach the server of several.
    const create = summary ? undefined : { project_id: project?.id };
    send({ conversation_id, create, content, attachments, looking_at: viewing?.description });
    if (!id) open(conversation_id);
  }

  const draftId = id ?? NEW;
  const consent = main?.transcript?.state.consents[0];
  const tabbed = id !== undefined && main !== undefined && subagents.length > 0;
  const panel = tabbed && { id: panelId, role: "tabpanel", "aria-label": summary?.parent_id ? summary.title : "Main" };
  return (
    <DropZone onFiles={state.ended ? undefined : (files) => attach(draftId, files)}>
      {tabbed && (
        <TabStrip
          tabs={[{ id: main.id, title: "Main", state: main.summary?.state ?? "idle" }, ...subagents]}
          selected={id}
          panelId={panelId}
        />
      )}
      <div ref={keepsFocus} className="flex min-h-0 flex-1 flex-col" {...panel}>
        {!id && (firstRun ? <FirstRun /> : <Greeting />)}
        {id && !transcript && <Loading />}
        {id && transcript && (
          <ParentName value={subagents.find((child) => child.id === summary?.parent_id)?.title ?? "Main"}>
            <Transcript key={id} id={id} state={state} names={names} arriving={arriving} atWork={atWork} />
          </ParentName>
        )}
        <div className={`${COLUMN} flex shrink-0 flex-col gap-2 pb-2`}>
          <Reconnecting />
          {main && consent && <ConsentRequest key={consent.id} id={main.id} summary={main.summary} consent={consent} />}
          {id && state.approval && <ApprovalBox key={state.approval.batch_id} id={id} approval={state.approval} />}
          {id && <Queue key={id} id={id} state={state} {...waiting} />}
          {state.ended && state.lineage ? (
            <Ended draftId={draftId} ending={state.ended} mainId={state.lineage.root_id} />
          ) : (
            <Composer
              draftId={draftId}
              field={field}
              placeholder={placeholderOf(id, state)}
              lookingAt={viewing?.label}
              obstacle={model === null && (!id || summary) && <NoModel welcomed={!id} />}
              stop={id && <Stop key={id} id={id} state={state} atWork={atWork} />}
              onSend={onSend}
            />
          )}
          {id && !summary ? <div className="h-6" /> : <Footer state={state} summary={summary} />}
        </div>
        {!id && !firstRun && <Starters onPick={() => field.current?.focus()} />}
      </div>
    </DropZone>
  );
}

function placeholderOf(id: string | undefined, state: ConversationState): string {
  if (!id) return "Ask a question, or drop a file";
  if (state.lineage) return `Steer ${state.lineage.name}`;
  if (needsUser(statusOf(state))) return "Add a message to go with your decision";
  return isWorking(statusOf(state)) ? "Add something while it works" : "Reply";
}

/** The welcome page has the form for connecting one in view. */
function NoModel({ welcomed }: { welcomed: boolean }): ReactNode {
  if (!isOwner()) return "Ask an owner to connect a model first. Your message will wait here.";
  const advice = "Connect a model";
  return (
    <>
      {welcomed ? (
        advice
      ) : (
        <Link href={paths.settings()} className="underline underline-offset-2">
          {advice}
        </Link>
      )}{" "}
      first. Your message will wait here.
    </>
  );
}

function Reconnecting(): ReactNode {
  if (useConnection() !== "reconnecting") return null;
  return (
    <p role="status" className="flex items-center justify-center gap-2 text-xs text-warning">
      <CloudOff className="size-3.5" />
      Reconnecting to the server…
    </p>
  );
}

function Gone(): ReactNode {
  return (
    <EmptyState
      icon={MessageSquareOff}
      title="This conversation is gone"
      action={
        <ConversationLink id={undefined} className="btn">
          Start a new one
        </ConversationLink>
      }
    >
      It was deleted, or the address is wrong.
    </EmptyState>
  );
}
