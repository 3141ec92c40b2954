export const XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n';

/** What XML has no way to write, NUL and terminal escapes among it, becomes the replacement character. */
const escaped = (text: string): string =>
  text
    .replace(/[^\t\n\r\x20-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu, "\uFFFD")
    .replace(/[<>&"\r]/g, (character) => `&#${character.charCodeAt(0)};`);

export const attributes = (values: Record<string, string | number>): string =>
  Object.entries(values)
    .map(([name, value]) => ` ${name}="${escaped(String(value))}"`)
    .join("");

export interface TestCase {
  name: string;
  classname: string;
  seconds: number;
  /** Null where it passed. Each detail is a line under its title. */
  problem: { tag: "failure" | "error" | "skipped"; message: string; details?: Record<string, string | null> } | null;
}

export function testCaseXml({ name, classname, seconds, problem }: TestCase): string {
  const start = `    <testcase${attributes({ name, classname, time: seconds })}`;
  if (!problem) return `${start}/>\n`;
  const { tag, message, details = {} } = problem;
  const lines = Object.entries(details).flatMap(([title, text]) => (text === null ? [] : `${title}: ${text}`));
  return `${start}>\n      <${tag}${attributes({ message })}>${escaped(lines.join("\n"))}</${tag}>\n    </testcase>\n`;
}
