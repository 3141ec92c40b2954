import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { PAGES, proseOf } from "./pages.ts";

/** As GitHub makes them. */
const anchorsOf = (page: string) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

const links = PAGES.flatMap((page) =>
  [...proseOf(page).matchAll(/\]\(([^)\s]+)\)|src(?:set)?="([^"]+)"/g)]
    .map(([, link, image]) => link ?? image)
    .filter((link) => !link.startsWith("https://"))
    .map((link) => {
      const [path, anchor] = link.split("#");
      return { page, link, anchor, file: path ? join(dirname(page), path) : page };
    }),
);

test("every link and anchor in the docs resolves", () => {
  const broken = links.filter(({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)));
  expect(broken.map(({ page, link }) => `${page}: ${link}`)).toEqual([]);
});

test("the README links to every page of the manual", () => {
  const linked = links.filter(({ page }) => page === "README.md").map(({ file }) => file);
  expect(PAGES.filter((page) => page.startsWith("docs/") && !linked.includes(page))).toEqual([]);
});

test("every flag that the docs name exists", () => {
  const known = readFileSync("docs/reference/flags.md", "utf8").match(/--[a-z-]+/g);
  // These pages also name flags of the benchmark, of npm and of promptfoo.
  const pages = PAGES.filter((page) => !/performance|CONTRIBUTING|promptfoo/.test(page));
  const named = pages.flatMap((page) => proseOf(page).match(/(?<=`)--[a-z-]+/g) ?? []);
  expect(named.filter((flag) => !known.includes(flag))).toEqual([]);
});
