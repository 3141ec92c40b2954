import { isJsonObject, parseJson } from "../../core/json.ts";
import type { Finding } from "../../core/transfer/imports.ts";
import { acceptedAnswers } from "../../core/workspace/items.ts";
import { cellText } from "../../core/workspace/template.ts";
import type { NewItem } from "../../workspace/index.ts";
import { isChoiceName, snakeCase, USUAL_NAMES } from "../read/names.ts";
import { createFindings } from "./findings.ts";

const DEEPEST_FIELD = 4;
/** A field that equals the answer less often than this may do so by chance, as a yes or a no does. */
const TELLING_SHARE = 0.8;

const normalise = (value: unknown): string => cellText(value).trim().toLowerCase();

/** The fields of an input, at any depth, that hold an answer and nothing else. Choices have to hold it. */
function* fieldsHolding(answers: Set<string>, value: unknown, path: string[] = []): Generator<string[]> {
  const inner = typeof value === "string" && value.startsWith("{") ? parseJson(value) : value;
  const whole = Array.isArray(inner) && inner.every((entry) => answers.has(normalise(entry))) ? inner[0] : value;
  if (path.length > 0 && whole !== undefined && answers.has(normalise(whole))) yield path;
  else if (isJsonObject(inner) && path.length < DEEPEST_FIELD) {
    for (const [key, field] of Object.entries(inner)) {
      if (!isChoiceName(key)) yield* fieldsHolding(answers, field, [...path, key]);
    }
  }
}

const ANSWER_WORDS = [...USUAL_NAMES.expected, ...USUAL_NAMES.output, "solution"];

/** Looks for right answers in the inputs that a model will be sent. */
export function createLeakWatch(): { check(item: NewItem, line: number): void; list(): Finding[] } {
  const findings = createFindings();
  const alwaysTold = new Set<string>();
  let answered = 0;

  function report(where: string, line: number, isCertain: boolean): void {
    const message = `The expected output is inside the input, ${where}, so a model is shown the answer. Choose the input's columns or paths without it.`;
    findings.add(message, line);
    if (isCertain) alwaysTold.add(message);
  }

  return {
    check({ input, expected = null, also_accepted }, line) {
      if (expected === null || expected.trim() === "") return;
      answered++;
      if (typeof input === "string" && !input.startsWith("{")) return;
      const answers = new Set(acceptedAnswers({ expected, also_accepted }).map(normalise));
      if (Array.isArray(input)) {
        const last = input.at(-1);
        if (last?.role === "assistant" && answers.has(normalise(last.content)))
          report("as the chat's last turn", line, true);
        return;
      }
      for (const path of fieldsHolding(answers, input)) {
        report(
          `in the field ${path.join(".")}`,
          line,
          path.some((key) => ANSWER_WORDS.includes(snakeCase(key))),
        );
      }
    },
    list: () =>
      findings.list().filter(({ message, count }) => alwaysTold.has(message) || count >= TELLING_SHARE * answered),
  };
}
