import type { ReasoningEffort } from "../core/models/parameters.ts";

/** What is known of a model by its name, whoever serves it. */
export interface Family {
  /** Whether it reasons when no effort is given. */
  reasonsByDefault?: boolean;
  /** The efforts that it takes, lowest first; empty if it can't reason. Unset where that is unknown. */
  efforts?: ReasoningEffort[];
  /** Its reasoning is set as a number of tokens, and not as a level. */
  usesThinkingBudget?: boolean;
  /**
   * When a temperature may be set. By default only without reasoning: hosted reasoning models refuse one, and the
   * makers of open ones warn that they repeat themselves without end at 0.
   */
  temperature?: Condition;
  /** When it can give log-probabilities. By default always. */
  logprobs?: Condition;
  isGemini?: boolean;
  /** Caps only a default limit, so it need be exact only below 58,192, the largest default. */
  maxOutputTokens?: number;
  /** The shortest prefix that its maker caches. By default 1,024 tokens. */
  minCacheTokens?: number;
}

export type Condition = "always" | "without_reasoning" | "never";

const LEVELS: ReasoningEffort[] = ["low", "medium", "high"];
const ANY_BUDGET: ReasoningEffort[] = ["none", "minimal", ...LEVELS, "xhigh"];

const gpt = (efforts: ReasoningEffort[], reasonsByDefault: boolean, sampling: Condition = "never"): Family => ({
  efforts,
  reasonsByDefault,
  temperature: sampling,
  logprobs: sampling,
  maxOutputTokens: 100_000,
});

const claude = (maxOutputTokens: number, minCacheTokens: number, reasoning: Family): Family => ({
  logprobs: "never",
  maxOutputTokens,
  minCacheTokens,
  ...reasoning,
});
const BUDGETED: Family = { efforts: ANY_BUDGET, usesThinkingBudget: true };
const ADAPTIVE: Family = { efforts: ["none", ...LEVELS, "xhigh"], temperature: "never" };
const ALWAYS_ADAPTIVE: Family = { efforts: [...LEVELS, "xhigh"], temperature: "never", reasonsByDefault: true };

const GEMINI: Family = {
  isGemini: true,
  reasonsByDefault: true,
  temperature: "always",
  logprobs: "never",
  maxOutputTokens: 65_535,
  minCacheTokens: 2048,
};
const GEMINI_3: Family = { ...GEMINI, temperature: "never", minCacheTokens: 4096 };

const OPEN_REASONER: Family = { reasonsByDefault: true };

/** The first match holds. Dots in a name are read as hyphens, and a newer model gets its newest relative's entry. */
const FAMILIES: Array<[RegExp, Family]> = [
  [/gpt-oss/, { ...OPEN_REASONER, efforts: LEVELS }],
  [/gpt-3-?5|gpt-4(-turbo|-\d{4}|$)|gpt-4o-2024-05/, { efforts: [], maxOutputTokens: 4096 }],
  [/gpt-4o|gpt-5-chat/, { efforts: [], maxOutputTokens: 16_384 }],
  [/gpt-4-1/, { efforts: [], maxOutputTokens: 32_768 }],
  [/gpt-5-\d-chat/, { ...gpt(["medium"], true), maxOutputTokens: 16_384 }],
  [/gpt-5-pro/, gpt(["high"], true)],
  [/gpt-5-\d-pro/, gpt(["medium", "high", "xhigh"], true)],
  [/(^|\/)o\d(-|:|$)|gpt-5(-1)?-codex/, gpt(LEVELS, true)],
  [/gpt-5-\d-codex/, gpt([...LEVELS, "xhigh"], true)],
  [/gpt-5-1\b/, gpt(["none", ...LEVELS], false, "without_reasoning")],
  [/gpt-5-[2-4]\b/, gpt(["none", ...LEVELS, "xhigh"], false, "without_reasoning")],
  [/gpt-5-[5-9]\b/, gpt(["none", ...LEVELS, "xhigh"], true, "without_reasoning")],
  [/gpt-5\b/, gpt(["minimal", ...LEVELS], true)],
  [/gpt-6-(sol|luna|1-terra)/, gpt(["none", ...LEVELS, "xhigh"], true)],
  [/gpt-[6-9]\b/, gpt([...LEVELS, "xhigh"], true)],

  [/claude-3-7/, claude(64_000, 1024, BUDGETED)],
  [/claude-3-5/, claude(8192, 2048, { efforts: [] })],
  [/claude-(3|v?2|instant)/, claude(4096, 2048, { efforts: [] })],
  [/claude-(haiku|opus)-4-5/, claude(64_000, 4096, BUDGETED)],
  [/claude-sonnet-4-6/, claude(128_000, 2048, { efforts: ["none", ...LEVELS] })],
  [/claude-opus-4-6/, claude(128_000, 4096, { efforts: ["none", ...LEVELS] })],
  [/claude-opus-4-[7-9]\b/, claude(128_000, 4096, ADAPTIVE)],
  [/claude-sonnet-4/, claude(64_000, 1024, BUDGETED)],
  [/claude-opus-4/, claude(32_000, 1024, BUDGETED)],
  [/claude-(sonnet|opus)-5-5/, claude(128_000, 512, ALWAYS_ADAPTIVE)],
  [/claude-(sonnet|opus|haiku)-5/, claude(128_000, 1024, { ...ADAPTIVE, reasonsByDefault: true })],
  [/claude-(sonnet|opus|haiku|fable|mythos)/, claude(128_000, 1024, ALWAYS_ADAPTIVE)],

  [/gemini-(1|2-0)/, { ...GEMINI, reasonsByDefault: false, efforts: [], maxOutputTokens: 8192 }],
  [/gemini-2-5-pro/, { ...GEMINI, ...BUDGETED, efforts: ANY_BUDGET.slice(1) }],
  [/gemini-2-5-flash-lite/, { ...GEMINI, ...BUDGETED, reasonsByDefault: false }],
  [/gemini-2-5/, { ...GEMINI, ...BUDGETED }],
  [/gemini-3-pro/, { ...GEMINI_3, efforts: ["low", "high"] }],
  [/gemini-3(-[1-6])?-flash/, { ...GEMINI_3, efforts: ["minimal", ...LEVELS] }],
  [/gemini/, { ...GEMINI_3, efforts: LEVELS }],

  [/deepseek-chat$/, { maxOutputTokens: 8192 }],
  [/deepseek-(reasoner|v[4-9]|flash|pro)/, { ...OPEN_REASONER, maxOutputTokens: 64_000 }],
  [
    /deepseek-r1|qwq|magistral|thinking|reasoning|-think\b|minimax-m\d|exaone-deep/,
    { ...OPEN_REASONER, efforts: LEVELS },
  ],
  [/qwen-?3.*(instruct|coder)/, {}],
  [/qwen-?3-8\b/, { ...OPEN_REASONER, efforts: ["none", "low", "medium", "xhigh"] }],
  [
    /qwen-?3|glm-(4-[5-9]\b|[5-9])|kimi-k(2-[5-9]\b|[3-9])|smollm3|nemotron-(3|nano)|seed-oss|grok-(3-mini|[4-9])/,
    OPEN_REASONER,
  ],
];

export function familyOf(modelName: string): Family {
  const name = modelName.toLowerCase().replaceAll(".", "-");
  if (name.includes("non-reasoning")) return { efforts: [] };
  return FAMILIES.find(([pattern]) => pattern.test(name))?.[1] ?? {};
}
