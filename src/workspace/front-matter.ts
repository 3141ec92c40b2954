const FRONT_MATTER = /^\uFEFF?---[ \t]*\r?\n([\s\S]{0,10000}?)\r?\n---[ \t]*(?:\r?\n|$)/;

/** A Markdown file's text, without its front matter. */
export const bodyOf = (document: string): string => document.replace(FRONT_MATTER, "").trim();

/** Every value is read as text, so that `name: 2024` is a name. Throws where the YAML is not valid. */
export async function frontMatterOf(document: string): Promise<unknown> {
  const { parse } = await import("yaml");
  return parse(FRONT_MATTER.exec(document)?.[1] ?? "", { schema: "failsafe", logLevel: "error" });
}
