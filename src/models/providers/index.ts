import { anthropic } from "./anthropic.ts";
import { compatible } from "./compatible.ts";
import { google } from "./google.ts";
import { ollama } from "./ollama.ts";
import { openai } from "./openai.ts";
import { openrouter } from "./openrouter.ts";
import { practice } from "./practice.ts";
import type { ProviderType } from "./provider.ts";

/** By the name that stands before the slash. Any other name is a compatible server that the user has added. */
export const BUILT_IN = new Map<string, ProviderType>(
  Object.entries({ openai, anthropic, google, openrouter, ollama, custom: compatible, practice }),
);
