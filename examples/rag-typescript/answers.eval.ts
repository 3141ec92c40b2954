import { defineSuite } from "whetstone";
import { answer } from "./bot.ts";

// The suite of whetstone.yaml as code, with a scorer in place.
export default defineSuite({
  data: { file: "../data/questions.csv", input: "question", expected: "answer" },
  targets: [{ name: "bot", app: answer, prompts: { answer: "./answer.md" } }],
  judges: [
    { name: "correct", type: "contains" },
    { name: "brief", scorer: ({ output }) => output.length <= 200 },
  ],
  gates: [
    { score: "correct", min: 0.4 },
    { score: "correct", no_regressions: true },
  ],
});
