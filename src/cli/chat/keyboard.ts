import { clearLine, createInterface, cursorTo } from "node:readline";

export interface Keyboard {
  /** Whether a person is at a terminal, and not a script at a pipe. */
  isLive: boolean;
  /** While a line is half typed, nothing may be printed. So no question can slip in under an answer to another. */
  isTyping(): boolean;
  hasEnded(): boolean;
  /** The next line. In a terminal that is all lines entered so far, so that a paste stays one message. */
  take(): string | undefined;
  /** Shows the prompt, or with null takes it off the screen. */
  prompt(text: string | null): void;
  close(): void;
}

export const PROMPT = "> ";

export interface KeyboardEvents {
  onChange(): void;
  onInterrupt(): void;
  /** Typing begins while there is no prompt, so the cursor may be in the middle of a reply. */
  onFirstKey(): void;
}

/** For an unattended run, which leaves standard input alone. */
export const NO_KEYBOARD: Keyboard = {
  isLive: false,
  isTyping: () => false,
  hasEnded: () => true,
  take: () => undefined,
  prompt() {},
  close() {},
};

export function openKeyboard({ onChange, onInterrupt, onFirstKey }: KeyboardEvents): Keyboard {
  const { stdin: input, stderr: output } = process;
  const isLive = Boolean(input.isTTY && output.isTTY);
  const reader = createInterface({ input, output, terminal: isLive });
  const lines: string[] = [];
  let shown: string | null = null;
  let ended = false;

  function prompt(text: string | null): void {
    if (!isLive || text === shown) return;
    shown = text;
    if (text === null) {
      cursorTo(output, 0);
      clearLine(output, 0);
    } else if (!ended) {
      reader.setPrompt(text);
      reader.prompt(true);
    }
  }

  input.prependListener("keypress", () => {
    if (shown === null) {
      onFirstKey();
      prompt(PROMPT);
    }
  });
  input.on("keypress", onChange);
  reader.on("line", (line) => {
    shown = null;
    lines.push(line);
    onChange();
  });
  reader.on("SIGINT", () => {
    if (reader.line === "") return onInterrupt();
    for (const name of ["e", "u"]) reader.write(null, { ctrl: true, name });
  });
  reader.on("close", () => {
    ended = true;
    onChange();
  });

  return {
    isLive,
    isTyping: () => isLive && !ended && reader.line !== "",
    hasEnded: () => ended,
    take: () => (isLive && lines.length > 0 ? lines.splice(0).join("\n") : lines.shift()),
    prompt,
    close() {
      prompt(null);
      reader.close();
    },
  };
}
