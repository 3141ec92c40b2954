import { ApiError, type Client } from "../../core/client.ts";
import { statusOf } from "../../core/conversation/control.ts";
import type { ConversationState } from "../../core/conversation/state.ts";
import type { Budget } from "../../core/schemas.ts";
import { EXIT } from "../exit.ts";
import { onStop } from "../signals.ts";
import { isSettled, jobsOf } from "./family.ts";
import { follow } from "./follow.ts";
import { NO_KEYBOARD, openKeyboard, PROMPT } from "./keyboard.ts";
import { type Question, questioner, readYesOrNo } from "./questions.ts";
import { createTranscript } from "./transcript.ts";

export interface SessionOptions {
  id: string;
  /** What happened up to this event is not printed. */
  seenUpTo: number;
  firstMessage: string;
  /** Ids of uploads, for the first message that is sent. */
  attachments: string[];
  budget: Budget | undefined;
  /** Reads no input, and so ends when the work does. */
  unattended: boolean;
  /** Where the assistant's words are printed. */
  words: NodeJS.WriteStream;
  onSent(): void;
}

/** Prints a conversation and passes on what is typed, until the input and the work have ended. */
export async function converse(
  client: Client,
  options: SessionOptions,
): Promise<{ code: number; state: ConversationState }> {
  const { id, attachments } = options;
  const live = follow(client, id);
  const { state } = live;
  const transcript = createTranscript(client, state, options);
  const openQuestion = questioner(client, id, options.budget);
  let asked: Question | null = null;
  let interruption: "key" | "signal" | null = null;

  const interrupt = (by: "key" | "signal") => () => {
    interruption = by;
    live.wake();
  };
  const forgetSignals = onStop(interrupt("signal"));
  const keyboard = options.unattended
    ? NO_KEYBOARD
    : openKeyboard({ onChange: live.wake, onInterrupt: interrupt("key"), onFirstKey: transcript.endLine });

  /** A person can correct a mistake, and another tab may have answered first. A script can do neither. */
  async function act(request: Promise<unknown>): Promise<undefined> {
    await request.catch((error: unknown) => {
      if (!keyboard.isLive || !(error instanceof ApiError)) throw error;
      transcript.note(error.message);
    });
    await live.catchUp();
  }

  async function send(content: string): Promise<void> {
    if (content.trim() === "") return;
    await client.call("send_message", { id, content, attachments });
    attachments.length = 0;
    options.onSent();
  }

  async function receive(line: string): Promise<void> {
    if (!asked) return send(line);
    const yes = readYesOrNo(line);
    if (yes === undefined) transcript.note("Answer y or n.");
    else await asked.answer(yes);
  }

  /** Stops the work. With none to stop, or on a signal, the command ends. */
  async function stop(): Promise<number | undefined> {
    const leaves = interruption === "signal";
    interruption = null;
    keyboard.prompt(null);
    if (await isSettled(client, id, state.seq)) return EXIT.complete;
    // Or else a server would go on spending after the user has left.
    await act(client.call("stop_conversation", { id, pause_jobs: true }));
    await transcript.printNews();
    return leaves ? EXIT.incomplete : undefined;
  }

  async function outcome(): Promise<number> {
    const stop = state.halted === "stopped" && state.entries.findLast(({ kind }) => kind === "stopped");
    if (stop && stop.seq <= options.seenUpTo)
      transcript.note("This conversation was stopped. Give a message to go on.");
    return state.halted || (await jobsOf(client, id, ["paused"])).length > 0 ? EXIT.incomplete : EXIT.complete;
  }

  /** Does the one thing that is due, or waits for a change. Returns an exit code when the command is over. */
  async function step(): Promise<number | undefined> {
    if (interruption) return stop();
    // A person's line goes to the prompt that it was typed at. A script's waits until it is wanted.
    const typed = keyboard.isLive ? keyboard.take() : undefined;
    if (typed !== undefined) return act(receive(typed));
    const { seq } = state;
    const isIdle = statusOf(state) === "idle";
    if (!keyboard.isTyping()) await show();
    const piped = !keyboard.isLive && (asked || isIdle) ? keyboard.take() : undefined;
    if (piped !== undefined) return act(receive(piped));

    if (keyboard.hasEnded() && asked) {
      transcript.note("There is no terminal input to answer with, so the question stays open.");
      return EXIT.incomplete;
    }
    if (keyboard.hasEnded() && isIdle && (await isSettled(client, id, seq))) return outcome();
    await live.changed();
  }

  async function show(): Promise<void> {
    keyboard.prompt(null);
    await transcript.printNews();
    if (keyboard.isTyping()) return;
    const question = openQuestion(state);
    if (question && question.key !== asked?.key) {
      transcript.note(["", ...question.lines, ...(keyboard.isLive ? [] : [question.prompt])].join("\n"));
    }
    asked = question;
    keyboard.prompt(asked ? `${asked.prompt} [y/N] ` : statusOf(state) === "idle" ? PROMPT : null);
  }

  try {
    await send(options.firstMessage);
    await live.catchUp();
    for (;;) {
      const code = await step();
      if (code !== undefined) return { code, state };
    }
  } finally {
    keyboard.close();
    transcript.endLine();
    forgetSignals();
    live.close();
  }
}
