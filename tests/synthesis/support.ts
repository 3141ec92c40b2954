import { hash } from "node:crypto";

export const DESCRIPTION =
  "Customers of a web shop write to support. Sort each message into billing, delivery or account.";

export const OUTLINE = {
  dimensions: [
    { name: "Topic", values: ["billing", "delivery", "account"] },
    { name: "Tone", values: ["calm", "angry", "hurried"] },
    { name: "Length", values: ["one line", "a paragraph", "rambling"] },
  ],
  hard_cases: ["names another topic in passing", "uses negation"],
  out_of_scope: ["a job application"],
  labels: ["billing", "delivery", "account", "other"],
};

export const scenariosIn = (request) =>
  [...request.lastText.matchAll(/^(\d+)\. (.*)$/gm)].map(([, number, traits]) => ({
    number: Number(number),
    topic: /Topic: (\w+)/.exec(traits)?.[1] ?? "other",
  }));

/** A message about the topic, unlike that of any other key. */
export const messageFor = (topic: string, key: unknown) =>
  `About ${topic}: ${hash("sha1", String(key)).match(/.{5}/g).join(" ")}`;

/** A model that plans, writes and answers. `draft` may change what it writes for a scenario. */
export const writer =
  (draft = (_scenario, _request) => ({})) =>
  (request) => {
    if (request.system.includes("You plan a test set")) return JSON.stringify(OUTLINE);
    if (!request.system.includes("You write test items")) {
      return request.system.includes("Answer with one of") ? /About (\w+)/.exec(request.lastText)[1] : "billing";
    }
    const items = scenariosIn(request).map((scenario) => ({
      scenario: scenario.number,
      input: messageFor(scenario.topic, `${request.number} ${scenario.number}`),
      expected: scenario.topic,
      ...draft(scenario, request),
    }));
    return JSON.stringify({ items });
  };
