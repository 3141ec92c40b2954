import { lazy, memo, Suspense } from "react";
import "./markdown.css";

const Rendered = lazy(() => import("./rendered.tsx"));

/** A model's Markdown. The parser is large, so the plain text stands in until it has loaded. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return (
    <div className="markdown">
      <Suspense fallback={<p className="whitespace-pre-wrap">{text}</p>}>
        <Rendered text={text} />
      </Suspense>
    </div>
  );
});
