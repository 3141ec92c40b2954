import { QueryClientProvider } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect } from "react";
import { useLocation } from "wouter";
import { z } from "zod";
import { signedOut } from "../api/client.ts";
import { queryClient } from "../api/queries.ts";
import { LiveProvider } from "../live/index.tsx";
import { loadMe, signedIn } from "../people/me.ts";
import { EmptyState, Loading } from "../ui/states.tsx";
import { createPreference, useStore } from "../ui/store.ts";
import { Toasts } from "../ui/toast.tsx";
import { ErrorBoundary } from "./error-boundary.tsx";
import { Navigation } from "./navigation.tsx";
import { RaterRoutes, Routes, useOnAssistantPage } from "./routes.tsx";

const Dock = lazy(async () => ({ default: (await import("../assistant/dock.tsx")).Dock }));

const dock = createPreference("dock", z.enum(["open", "closed"]).catch("closed"));
const toggleDock = (): void => dock.set(dock.get() === "open" ? "closed" : "open");

export function Workbench(): ReactNode {
  const role = useStore(signedIn)?.me.role;
  useEffect(() => {
    const closed = new AbortController();
    loadMe(closed.signal);
    return () => closed.abort();
  }, []);
  if (useStore(signedOut)) return <SignedOut />;
  if (!role) return <Loading />;
  return (
    <ErrorBoundary>
      <QueryClientProvider client={queryClient}>
        {role === "rater" ? (
          <main className="flex h-dvh flex-col">
            <RaterRoutes />
          </main>
        ) : (
          <LiveProvider>
            <Frame />
          </LiveProvider>
        )}
        <Toasts />
      </QueryClientProvider>
    </ErrorBoundary>
  );
}

function Frame(): ReactNode {
  const [location] = useLocation();
  const canDock = !useOnAssistantPage();
  const docked = useStore(dock) === "open" && canDock;

  useEffect(() => {
    if (!canDock) return;
    function onKeyDown(event: KeyboardEvent): void {
      if (event.key !== "j" || !(event.metaKey || event.ctrlKey)) return;
      event.preventDefault();
      toggleDock();
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [canDock]);

  return (
    <div className="relative flex h-dvh overflow-hidden">
      <a href="#page" className="btn btn-primary absolute top-2 left-2 z-50 not-focus:sr-only">
        Skip to the page
      </a>
      <Navigation dock={canDock ? { open: docked, toggle: toggleDock } : undefined} />
      <main id="page" tabIndex={-1} className="flex min-w-0 flex-1 flex-col outline-none">
        <ErrorBoundary resetKey={location}>
          <Routes />
        </ErrorBoundary>
      </main>
      {docked && (
        <aside
          aria-label="Assistant"
          className="flex w-100 max-w-full shrink-0 flex-col border-l border-line bg-base-100 max-xl:absolute max-xl:inset-y-0 max-xl:right-0 max-xl:z-30 max-xl:shadow-2xl"
        >
          <ErrorBoundary>
            <Suspense fallback={<Loading />}>
              <Dock onClose={toggleDock} />
            </Suspense>
          </ErrorBoundary>
        </aside>
      )}
    </div>
  );
}

function SignedOut(): ReactNode {
  return (
    <main className="grid h-dvh place-content-center">
      <h1 className="sr-only">Whetstone</h1>
      <EmptyState icon={KeyRound} title="Open Whetstone from its link">
        This browser isn't signed in. Run <code className="font-mono text-base-content">whetstone open</code> in a
        terminal, and follow the link that it prints. If an owner gave you a link, open that again, or ask for a new
        one.
      </EmptyState>
    </main>
  );
}
