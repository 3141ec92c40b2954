import { ChartNoAxesColumn, Coins, FlaskConical, type LucideIcon, PenLine, Sparkles } from "lucide-react";
import { lazy, type ReactNode, Suspense } from "react";
import { isOwner } from "../people/me.ts";
import { Button } from "../ui/button.tsx";
import { changeDraft, NEW } from "./composer/drafts.ts";
import { OfflineExample, useExample } from "./example.tsx";
import { COLUMN } from "./transcript/transcript.tsx";

const ConnectProvider = lazy(async () => ({
  default: (await import("../settings/connect-provider.tsx")).ConnectProvider,
}));

const STARTERS: Array<{ icon: LucideIcon; label: string; text: string }> = [
  { icon: ChartNoAxesColumn, label: "Score a prompt", text: "How accurate is this prompt on my data?" },
  { icon: Sparkles, label: "Improve a prompt", text: "Improve my prompt, and tell me whether the gain is real." },
  { icon: Coins, label: "Find a cheaper model", text: "Find a cheaper model that is as good on my task." },
  { icon: PenLine, label: "I have no data", text: "I have no data. Write a dataset and score a prompt for this task:" },
];

const STARTER = "rounded-full border-line! font-normal text-muted hover:text-base-content";

/** Takes the place of another starter's text, and keeps what the user has written. */
function startWith(starter: string): void {
  changeDraft(NEW, ({ text }) => {
    const own = STARTERS.reduce((rest, other) => rest.replace(other.text, ""), text).trim();
    return { text: [starter, own].filter(Boolean).join("\n\n") };
  });
}

function Heading({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="text-center">
      <h2 className="text-lg font-semibold tracking-tight @xl:text-xl">{title}</h2>
      <p className="mt-1 text-balance text-muted @xl:text-base">{children}</p>
    </div>
  );
}

/** Above the composer of a conversation that has yet to start. */
export function Greeting(): ReactNode {
  return (
    <div className={`${COLUMN} flex flex-2 flex-col justify-end pb-6`}>
      <Heading title="What would you like to find out?">
        Drop in a file of examples and ask how well a prompt does on them.
      </Heading>
    </div>
  );
}

/** Below it. */
export function Starters({ onPick }: { onPick(): void }): ReactNode {
  const example = useExample();
  return (
    <div className={`${COLUMN} flex flex-3 flex-wrap content-start justify-center gap-2 pt-3`}>
      {STARTERS.map(({ icon, label, text }) => (
        <Button
          key={label}
          icon={icon}
          className={STARTER}
          onClick={() => {
            startWith(text);
            onPick();
          }}
        >
          {label}
        </Button>
      ))}
      <Button icon={FlaskConical} className={STARTER} busy={example.busy} onClick={example.run}>
        Watch a simulation
      </Button>
    </div>
  );
}

/** Takes the place of both until the assistant has a real model. */
export function FirstRun(): ReactNode {
  return (
    <div className="flex min-h-0 flex-1 flex-col overflow-y-auto">
      <div className="m-auto flex w-full max-w-lg flex-col gap-5 px-3 py-6">
        {isOwner() ? (
          <>
            <Heading title="Connect a model">
              The assistant calls a provider of your choice, with your own key. Nothing is contacted until you pick one.
            </Heading>
            <Suspense>
              <ConnectProvider />
            </Suspense>
          </>
        ) : (
          <Heading title="The assistant has no model yet">Ask an owner to connect one.</Heading>
        )}
        <OfflineExample />
      </div>
    </div>
  );
}
