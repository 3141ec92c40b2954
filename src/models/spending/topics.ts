import { defineTopic } from "../../queue/bus.ts";

/** Spend was recorded. `root_id` is the top of the tree of grants that it counts against. */
export const spendChanged = defineTopic<{
  root_id: string | null;
  conversation_id: string | null;
  job_id: string | null;
}>("spend-changed");

/** Someone under this root grant or person is short, so reservations that nobody is using should be handed back. */
export const roomWanted = defineTopic<string>("room-wanted");

/** Whoever waits for room under this root grant or person should look again. */
export const roomChanged = defineTopic<string>("room-changed");
