import { anthropic } from "./anthropic.ts";
import { azure } from "./azure.ts";
import { bedrock } from "./bedrock.ts";
import { compatible } from "./compatible.ts";
import { deepseek } from "./deepseek.ts";
import { google } from "./google.ts";
import { groq } from "./groq.ts";
import { mistral } from "./mistral.ts";
import { ollama } from "./ollama.ts";
import { openai } from "./openai.ts";
import { openrouter } from "./openrouter.ts";
import { practice } from "./practice.ts";
import type { ProviderType } from "./provider.ts";
import { vertex } from "./vertex.ts";

/** By the name that stands before the slash. Any other name is a compatible server that the user has added. */
export const BUILT_IN = new Map<string, ProviderType>(
  Object.entries({
    openai,
    anthropic,
    google,
    openrouter,
    azure,
    bedrock,
    vertex,
    groq,
    deepseek,
    mistral,
    ollama,
    custom: compatible,
    practice,
  }),
);
