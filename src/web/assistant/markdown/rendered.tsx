import { type ComponentProps, memo } from "react";
import ReactMarkdown, { type Components, type ExtraProps } from "react-markdown";
import remarkGfm from "remark-gfm";
import { Link } from "wouter";
import { CopyButton } from "../../ui/copy-button.tsx";

const PLUGINS = [remarkGfm];
const PAGE_OF_THIS_APP = /^\/(?!api\/)[a-z]/;
const ELSEWHERE = /^(https?:\/\/|mailto:)/i;

function Anchor({ href = "", children }: ComponentProps<"a">) {
  if (PAGE_OF_THIS_APP.test(href)) return <Link href={href}>{children}</Link>;
  if (!ELSEWHERE.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

function CodeBlock({ node, children }: ComponentProps<"pre"> & ExtraProps) {
  const code = node?.children[0];
  const text = code?.type === "element" && code.children[0]?.type === "text" ? code.children[0].value : "";
  return (
    <div className="group relative">
      <pre>{children}</pre>
      <CopyButton label="Copy code" text={text.replace(/\n$/, "")} className="reveal absolute top-1.5 right-1.5" />
    </div>
  );
}

const COMPONENTS: Components = {
  a: Anchor,
  pre: CodeBlock,
  // Loading an image would send its address, and whatever a model wrote into it, to another host.
  img: ({ alt }) => <em>[{alt ? `Image: ${alt}` : "Image"}]</em>,
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? "Done" : "To do"} />,
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a wide table scrolls, also from the keyboard.
    <div className="overflow-x-auto rounded-box border border-line" data-scrolls-sideways tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
};

/** HTML in the text stays text, since no plugin here parses it. */
export const Rendered = memo(function Rendered({ text }: { text: string }) {
  return (
    <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
      {text}
    </ReactMarkdown>
  );
});
