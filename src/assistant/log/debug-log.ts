import { join, resolve } from "node:path";
import { destination, pino } from "pino";
import { type Control, statusOf } from "../../core/conversation/control.ts";
import type { ConversationEvent } from "../../core/conversation/events.ts";
import { invalid, messageOf } from "../../core/errors.ts";
import type { Platform } from "../../platform/platform.ts";
import { afterCommit, type Tx } from "../../storage/store.ts";

const DEFAULT_FILE = "chat-debug.jsonl";

export interface DebugLog {
  enabled: boolean;
  note(conversation: { id: string; tx: Tx; control: Control }, event: ConversationEvent, before: Control): void;
}

type Line = [event: string, fields?: object];

/** When things start and end, by id and with no message text. The setting is `1` for a file in the data folder, or a path. */
export function openDebugLog({ env, dataDir, log, onClose }: Platform): DebugLog {
  const setting = env.WHETSTONE_CHAT_DEBUG_LOG ?? "";
  if (/^(0|false|)$/i.test(setting)) return { enabled: false, note() {} };

  const file = openFile(/^(1|true)$/i.test(setting) ? join(dataDir, DEFAULT_FILE) : resolve(setting));
  file.on("error", (error: unknown) => log.warn({ err: error }, "The chat debug log could not be written"));
  onClose(() => file.end());
  const lines = pino({ base: { pid: process.pid } }, file);

  return {
    enabled: true,
    note({ id, tx, control }, event, before) {
      for (const [name, fields] of linesOf(event, before, control)) {
        afterCommit(tx, () => lines.info({ event: name, conversation_id: id, seq: event.seq, ...fields }));
      }
    },
  };
}

function openFile(dest: string): ReturnType<typeof destination> {
  try {
    return destination({ dest, sync: true, mkdir: true, mode: 0o600 });
  } catch (error) {
    throw invalid(`WHETSTONE_CHAT_DEBUG_LOG names a file that can't be written: ${messageOf(error)}.`);
  }
}

const isBusy = (control: Control): boolean => control.ended === null && statusOf(control) !== "idle";

function* linesOf(event: ConversationEvent, before: Control, after: Control): Generator<Line> {
  if (event.type === "message_queued") {
    yield ["message_queued", { message_id: event.message.id, kind: event.message.kind }];
  }
  if (!isBusy(before) && isBusy(after)) yield ["run_started", { auto: after.auto }];
  if (event.type === "messages_delivered") yield ["messages_delivered", { message_ids: event.message_ids }];
  if (before.attempt !== after.attempt) {
    if (before.attempt !== null) yield ["round_ended", { round: before.attempt, outcome: event.type }];
    if (after.attempt !== null) yield ["round_started", { round: after.attempt, summary: after.context.full }];
  }
  if (before.open_calls.length === 0 && after.open_calls.length > 0) {
    yield ["tools_started", { calls: after.open_calls.map(({ id, name }) => ({ id, name })) }];
  }
  if (before.open_calls.length > 0 && after.open_calls.length === 0) yield ["tools_ended"];
  if (event.type === "subagent_ended") {
    yield ["subagent_ended", { parent_id: after.lineage?.parent_id, status: event.status }];
  }
  if (isBusy(before) && !isBusy(after)) yield ["run_ended", { outcome: event.type }];
}
