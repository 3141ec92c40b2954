import type { LanguageModelV3Message, SharedV3ProviderMetadata } from "@ai-sdk/provider";
import { z } from "zod";
import type { Message } from "../../core/models/messages.ts";

const Detail = z.record(z.string(), z.json());
type Detail = z.infer<typeof Detail>;

const Holder = z.object({ reasoning_details: z.array(Detail).nullish() }).optional();
const Body = z.object({
  /** The upstream host that answered. */
  provider: z.string().nullish(),
  choices: z.array(z.object({ message: Holder, delta: Holder })),
});

/** A stream sends a block of reasoning in pieces, with its signature last. It must go back whole. */
function addPiece(details: Detail[], piece: Detail): void {
  const last = details.at(-1);
  const field = piece.type === "reasoning.text" ? "text" : piece.type === "reasoning.summary" ? "summary" : undefined;
  if (!field || !last || last.type !== piece.type || last.index !== piece.index) {
    details.push(piece);
    return;
  }
  const given = Object.entries(piece).filter(([, value]) => value !== null && value !== "");
  Object.assign(last, Object.fromEntries(given), { [field]: `${last[field] ?? ""}${piece[field] ?? ""}` });
}

export function collectReasoning() {
  const details: Detail[] = [];
  let upstream: string | undefined;
  return {
    add(chunk: unknown): void {
      const body = Body.safeParse(chunk).data;
      upstream ??= body?.provider ?? undefined;
      const choice = body?.choices[0];
      details.push(...(choice?.message?.reasoning_details ?? []));
      for (const piece of choice?.delta?.reasoning_details ?? []) addPiece(details, piece);
    },
    result: (): SharedV3ProviderMetadata | undefined =>
      details.length > 0 ? { openrouter: { reasoning_details: details, upstream } } : undefined,
  };
}

/** Claude and Gemini refuse reasoning text that comes back without its signature. */
const isUnsigned = ({ type, format, signature }: Detail): boolean =>
  type === "reasoning.text" && !signature && /^(anthropic|google)-/.test(String(format));

export function replayReasoning(message: LanguageModelV3Message): LanguageModelV3Message {
  if (message.role !== "assistant") return message;
  const stored = message.content.find((part) => part.providerOptions?.openrouter)?.providerOptions?.openrouter;
  if (!stored) return message;
  const details = Holder.parse(stored)?.reasoning_details?.filter((detail) => !isUnsigned(detail));
  const content = message.content.filter((part) => part.type !== "reasoning");
  const reasoning_details = details?.length ? details : undefined;
  return { role: "assistant", content, providerOptions: { server: { reasoning_details } } };
}

/** By the name in a reply, the name to route by. */
const GOOGLE_HOSTS = new Map<unknown, string>([
  ["Google AI Studio", "google-ai-studio"],
  ["Google", "google-vertex"],
]);

/** Gemini's thought signatures hold only at the host that made them. */
export function hostOfSignatures(messages: Message[]): string | undefined {
  const parts = messages.flatMap((message) => (message.role === "assistant" ? message.parts : []));
  return GOOGLE_HOSTS.get(parts.findLast((part) => part.metadata?.openrouter)?.metadata?.openrouter?.upstream);
}
