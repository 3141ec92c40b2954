import { z } from "zod";
import { type ChatDialect, chatClient } from "../wire/chat/client.ts";
import { embedAt } from "../wire/embeddings.ts";
import { withSchemaShown, withToolsOverSchema } from "../wire/schemas.ts";
import {
  type Adapter,
  bearer,
  type Connection,
  type ListedModel,
  Logprobs,
  type ProviderType,
  parseListing,
  Window,
} from "./provider.ts";

const Listing = z.object({
  data: z
    .array(
      z.object({
        id: z.string(),
        max_model_len: Window,
        context_length: Window,
        context_window: Window,
        max_context_length: Window,
        meta: z.object({ n_ctx: Window }).nullish().catch(null),
      }),
    )
    .nullable(),
});

const BodyWithLogprobs = z.object({ choices: z.array(z.object({ logprobs: z.object({ content: Logprobs }) })) });

/** llama.cpp reads only the chat template's own switches, whose names differ by model. vLLM reads both. */
const reasoningSwitches: ChatDialect = {
  editBody(body, { effort, adaptations }) {
    if (!effort) return;
    body.reasoning_effort = effort;
    if (adaptations.includes("no_chat_template_kwargs")) return;
    const thinks = effort !== "none";
    body.chat_template_kwargs = {
      enable_thinking: thinks,
      thinking: thinks,
      ...(thinks && { reasoning_effort: effort }),
    };
  },
};

export const compatibleAdapter = (
  connection: Connection,
  name: string,
  dialect: ChatDialect,
): Adapter & Required<Pick<Adapter, "prepare">> => ({
  client: chatClient(connection, name, dialect),
  embed: embedAt(connection.http, `${connection.address}/embeddings`, bearer(connection), name),
  // Local servers only constrain the tokens to a schema. The model never sees it, or its descriptions.
  prepare: (options) => withSchemaShown(withToolsOverSchema(options)),
  logprobsOf: chatLogprobsOf,
});

export const chatLogprobsOf: Adapter["logprobsOf"] = ({ response }) =>
  BodyWithLogprobs.safeParse(response?.body).data?.choices[0]?.logprobs.content ?? null;

export async function listCompatibleModels(connection: Connection): Promise<ListedModel[]> {
  const body = await connection.http.json(`${connection.address}/models`, { headers: bearer(connection) });
  return (parseListing(Listing, body, connection).data ?? []).map((model) => ({
    name: model.id,
    window:
      model.meta?.n_ctx ??
      model.max_model_len ??
      model.context_length ??
      model.context_window ??
      model.max_context_length,
  }));
}

/** Any server that speaks OpenAI's Chat Completions. */
export const compatible: ProviderType = {
  title: "OpenAI-compatible server",
  needs: "address",
  logprobs: true,
  adapter: async (connection, name) => compatibleAdapter(connection, name, reasoningSwitches),
  listModels: listCompatibleModels,
};
