import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";

export const PAGES = globSync(["*.md", "docs/**/*.md", "examples/**/*.md", "python/*.md"], {
  ignore: ["**/node_modules"],
});

const FENCED = /^( *)```(\w*)\n([\s\S]*?)^\1```$/gm;

export const codeBlocksOf = (page: string) =>
  [...readFileSync(page, "utf8").matchAll(FENCED)].map(([, indent, language, text]) => ({
    language,
    text: text.replace(new RegExp(`^${indent}`, "gm"), ""),
  }));

export const proseOf = (page: string) => readFileSync(page, "utf8").replace(FENCED, "");
