import type { ComponentType, ReactNode } from "react";
import { createStore, useStore } from "../../ui/store.ts";
import "./markdown.css";

// Not `lazy`, which would show the plain text for at least 300 ms however soon the parser came.
const renderer = createStore<ComponentType<{ text: string }> | undefined>(undefined);

/** The parser is large, so it is left out of the first script. */
export function loadMarkdown(): void {
  import("./rendered.tsx").then(
    ({ Rendered }) => renderer.set(Rendered),
    (error: unknown) => console.warn("Loading the Markdown parser failed", error),
  );
}

interface MarkdownProps {
  text: string;
  /** The text is still growing. Only its last block is then parsed again for each token. */
  streaming?: boolean;
}

/** A model's Markdown. The plain text stands in until `loadMarkdown` has finished. */
export function Markdown({ text, streaming }: MarkdownProps): ReactNode {
  const Rendered = useStore(renderer);
  if (!Rendered)
    return (
      <p dir="auto" className="markdown whitespace-pre-wrap">
        {text}
      </p>
    );
  return (
    <div dir="auto" className="markdown">
      {(streaming ? blocksOf(text) : [text]).map((block, index) => (
        <Rendered key={index} text={block} />
      ))}
    </div>
  );
}

/** After an empty line, unless a list or something indented may go on. */
const BLOCK_START = /(?<=\n\n)(?![\s\d*+-])/;
const FENCE = /^\s*(```|~~~)/gm;

function blocksOf(text: string): string[] {
  const blocks: string[] = [];
  let inCode = false;
  for (const piece of text.split(BLOCK_START)) {
    blocks.push(inCode ? blocks.pop() + piece : piece);
    if ((piece.match(FENCE)?.length ?? 0) % 2 === 1) inCode = !inCode;
  }
  return blocks;
}
