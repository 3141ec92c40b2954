import { startApp } from "../support/app.ts";
import { makeEval, waitForJob } from "../support/evals.ts";
import { startModel } from "../support/model.ts";

export const FRUITS = ["apple", "banana", "cherry", "damson"];
const SPLITS = ["train", "val", "test"];

/** `Order 7 of damson` is to be answered `DAMSON`. */
export const fruitItems = (count = 120) =>
  Array.from({ length: count }, (_, index) => ({
    input: { text: `Order ${index} of ${FRUITS[index % 4]}` },
    expected: FRUITS[index % 4].toUpperCase(),
    split: SPLITS[index % 3],
  }));

export const fruitCsv = (count = 120) =>
  `text,answer,split\n${fruitItems(count)
    .map(({ input, expected, split }) => `${input.text},${expected},${split}\n`)
    .join("")}`;

export const PROMPT = "Name the fruit. Say APPLE for apple.";

/** It knows only the fruits that its instructions name in capitals. */
export function answer(instructions: string, order: string) {
  const name = order.match(/Order \d+ of (\w+)/)[1].toUpperCase();
  return instructions.includes(name) ? name : "unknown";
}

/** The text that a request to the reflection model asks to have improved. */
export const textIn = (request) => request.lastText.match(/```\n([\s\S]*?)\n```/)[1];

/** Adds a sentence for each expected output that it is shown. */
export function reflect(request) {
  const names = new Set([...request.lastText.matchAll(/Expected output: (\w+)/g)].map(([, name]) => name));
  const added = [...names].map((name) => ` Say ${name} for ${name.toLowerCase()}.`).join("");
  return `It lacked a name.\n\n\`\`\`\n${textIn(request)}${added}\n\`\`\``;
}

export const fruitModel = (request) =>
  request.model === "reflector"
    ? reflect(request)
    : answer(`${request.system}\n${request.userTexts[0]}`, request.lastText);

export const isTestOrder = (text: string) =>
  [...text.matchAll(/Order (\d+)/g)].some(([, index]) => Number(index) % 3 === 2);

/** An app with the fruit task, whose baseline knows one fruit of four. */
export async function setUp({ script = fruitModel, config = {}, ...options } = {}) {
  const model = await startModel(script, { models: ["task", "reflector", "small", "tiny", "judge"] });
  const app = await startApp({ model });
  const suite = await makeEval(app, { items: fruitItems(), config: { system: PROMPT, ...config }, ...options });
  const { eval_id, run_config_id } = suite.ids;
  const request = { eval_id, run_config_id, reflection_model: "custom/reflector", max_calls: 200 };
  const start = async (more = {}) => (await app.call("start_optimisation", { ...request, ...more })).job_id as string;
  const finish = async (id: string) => app.call("get_optimisation", { id: (await waitForJob(app, id)).id });
  return {
    ...{ model, app, suite, request, start, finish },
    optimise: async (more = {}) => finish(await start(more)),
    candidates: async ({ job }) => (await app.call("list_optimisation_candidates", { id: job.id, limit: 500 })).items,
    reflections: () => model.requests.filter((it) => it.model === "reflector"),
  };
}
