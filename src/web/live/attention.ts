import { newId } from "../../core/ids.ts";
import { createStore } from "../ui/store.ts";

/** A browser allows six connections to an origin, and requests need some of them. */
const MOST_STREAMS = 4;

/** Only a tab in `front` holds a stream. One is `crowded` when it is visible, but too many others were used since. */
export const attention = createStore<"front" | "crowded" | "hidden">("front");

export function trackAttention(signal: AbortSignal): void {
  const self = newId("tab");
  const usedSince = new Set<string>();
  const channel = new BroadcastChannel("whetstone.attention");
  signal.addEventListener("abort", () => channel.close());

  function update(): void {
    const now = document.hidden ? "hidden" : usedSince.size < MOST_STREAMS ? "front" : "crowded";
    if (now !== attention.get()) attention.set(now);
  }

  function announce(): void {
    usedSince.clear();
    channel.postMessage({ tab: self, visible: !document.hidden });
    update();
  }

  channel.onmessage = ({ data }: MessageEvent<{ tab: string; visible: boolean }>) => {
    if (data.visible) usedSince.add(data.tab);
    else usedSince.delete(data.tab);
    update();
  };
  document.addEventListener("visibilitychange", announce, { signal });
  for (const type of ["focus", "pointerdown", "keydown"]) {
    addEventListener(type, () => usedSince.size > 0 && announce(), { signal });
  }
  announce();
}
