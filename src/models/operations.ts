import { z } from "zod";
import { Adaptation } from "../core/models/adaptations.ts";
import { DoctorEstimate, DoctorReport } from "../core/models/doctor.ts";
import { BaseUrl, ModelName } from "../core/models/model.ts";
import {
  AvailableModel,
  MAX_TIMEOUT_SECONDS,
  ModelOverride,
  Provider,
  ProviderName,
} from "../core/models/providers.ts";
import { MAX_CONCURRENCY, Settings } from "../core/models/settings.ts";
import { pageOf, paging } from "../core/paging.ts";
import { defineOperation, type Operations } from "../operations/define.ts";
import { PLAIN_KEY } from "./endpoints.ts";
import type { Models } from "./index.ts";

const SettingsInUse = Settings.extend({
  assistant_model_pinned: z.boolean().describe("Whether `--model` set the assistant's model for this process."),
  assistant_parameters_pinned: z.boolean().describe("Whether flags such as `--seed` set any of its parameters."),
}).meta({ id: "SettingsInUse" });

const ApiKey = z.string().trim().regex(PLAIN_KEY, "Expected a key of plain characters, with no spaces");

const ModelListing = pageOf(AvailableModel).extend({
  total: z.number().int().describe("How many match."),
  providers: z
    .array(
      z.object({
        name: ProviderName,
        models: z.number().int().describe("How many models it has."),
        error: z.string().nullable().describe("Why its models could not be listed."),
      }),
    )
    .describe("The providers that were looked at."),
});

const ModelToCheck = z.object({
  model: ModelName.describe("The model, as PROVIDER/NAME."),
  base_url: BaseUrl.optional().describe("Only for a `custom/` model: the server to call."),
});

/** They often hold a gateway's key. */
const withoutHeaders = (settings: Settings): Settings => ({
  ...settings,
  assistant_parameters: { ...settings.assistant_parameters, extra_headers: undefined },
  subagent_parameters: { ...settings.subagent_parameters, extra_headers: undefined },
});

export function modelOperations({ setup, doctor }: Models): Operations {
  const inUse = (settings: Settings) => ({
    ...settings,
    assistant_model_pinned: setup.pinnedModel !== undefined,
    assistant_parameters_pinned: setup.pinnedParameters !== undefined,
  });

  return {
    get_settings: defineOperation({
      route: "GET /api/settings",
      summary: "The assistant's models, the default budget and the limits.",
      role: "member",
      agent: "deny",
      effect: "read",
      input: z.object({}),
      output: SettingsInUse,
      async run(_input, { caller }) {
        const settings = await setup.settings();
        return inUse(caller.rights.configureEndpoints ? settings : withoutHeaders(settings));
      },
    }),

    update_settings: defineOperation({
      route: "PATCH /api/settings",
      summary: "Change some settings. Those left out stay as they are.",
      role: "owner",
      agent: "deny",
      effect: "write",
      input: Settings.partial(),
      output: SettingsInUse,
      run: async (change, { tx }) => inUse(await setup.saveSettings(tx, change)),
    }),

    list_providers: defineOperation({
      route: "GET /api/providers",
      summary: "Every provider and how it is set up. Keys are never returned, and no provider is contacted.",
      role: "member",
      agent: "deny",
      effect: "read",
      input: z.object({}),
      output: pageOf(Provider),
      run: async () => ({ items: await setup.providers(), next_cursor: null }),
    }),

    save_provider: defineOperation({
      route: "PUT /api/providers/{name}",
      summary: "Set up a provider. A new name adds an OpenAI-compatible server. Fields left out stay as they are.",
      role: "owner",
      agent: "deny",
      effect: "write",
      input: z.object({
        name: ProviderName,
        base_url: BaseUrl.nullish().describe("Its address; null for the default. Changing it drops the saved key."),
        api_key: ApiKey.nullish().describe("Its key, which is only ever sent to this address; null removes it."),
        max_concurrency: z
          .number()
          .int()
          .min(1)
          .max(MAX_CONCURRENCY)
          .nullish()
          .describe("Most calls in flight, from all jobs and conversations; null for no limit."),
        timeout_seconds: z
          .number()
          .int()
          .min(1)
          .max(MAX_TIMEOUT_SECONDS)
          .nullish()
          .describe("The longest that one call may take; null for 900."),
        adaptations: z
          .array(Adaptation)
          .max(1000)
          .optional()
          .describe("Replaces all that are saved for its address. A refusal may add one again."),
      }),
      output: Provider,
      run: ({ name, ...change }, { tx }) => setup.saveProvider(tx, name, change),
    }),

    delete_provider: defineOperation({
      route: "DELETE /api/providers/{name}",
      summary: "Forget a provider's saved key, address, limits and adaptations.",
      role: "owner",
      agent: "deny",
      effect: "write",
      input: z.object({ name: ProviderName }),
      output: z.object({ name: ProviderName }),
      async run({ name }, { tx }) {
        await setup.deleteProvider(tx, name);
        return { name };
      },
    }),

    test_provider: defineOperation({
      route: "POST /api/providers/{name}/test",
      summary: "Check a provider's address and key by asking for its models. It costs nothing.",
      role: "owner",
      agent: "deny",
      effect: "read",
      input: z.object({ name: ProviderName }),
      output: z.object({
        ok: z.boolean().describe("Whether it answered and accepted the key."),
        message: z.string().describe("What happened, in the provider's own words if it refused."),
      }),
      run: ({ name }) => setup.testProvider(name),
    }),

    estimate_model_check: defineOperation({
      route: "GET /api/model_checks/estimate",
      summary: "What checking a model would cost, and the most that it could. No provider is contacted.",
      role: "owner",
      agent: "deny",
      effect: "read",
      input: ModelToCheck,
      output: DoctorEstimate,
      run: (ref) => doctor.estimate(ref),
    }),

    check_model: defineOperation({
      route: "POST /api/model_checks/run",
      summary:
        "Try a model with a few small paid calls: what works, what is adapted, and whether it can be the assistant.",
      role: "owner",
      agent: "deny",
      effect: "external",
      input: ModelToCheck,
      output: DoctorReport,
      run: (ref, { signal }) => doctor.check(ref, signal),
    }),

    list_models: defineOperation({
      route: "GET /api/models",
      summary: "The models that can be used, with their prices and context windows.",
      role: "member",
      agent: "allow",
      effect: "read",
      input: z.object({
        provider: ProviderName.optional().describe("Only this provider's."),
        search: z.string().max(200).optional().describe("Only names that contain this."),
        ...paging,
      }),
      output: ModelListing,
      run: (query, { caller }) => setup.listModels(query, caller.actor.kind === "person"),
    }),

    list_model_overrides: defineOperation({
      route: "GET /api/model_overrides",
      summary: "The prices and context windows that the user has set.",
      role: "member",
      agent: "deny",
      effect: "read",
      input: z.object({}),
      output: pageOf(ModelOverride),
      run: async () => ({ items: await setup.overrides(), next_cursor: null }),
    }),

    save_model_override: defineOperation({
      route: "PUT /api/model_overrides",
      summary: "Set a model's price and context window, for calls from now on. With neither, the override is removed.",
      role: "owner",
      agent: "deny",
      effect: "write",
      input: z.object({
        model: ModelOverride.shape.model,
        price: ModelOverride.shape.price.default(null).describe("Replaces the catalogue's price."),
        context_window: ModelOverride.shape.context_window.default(null).describe("Replaces the known window."),
      }),
      output: ModelOverride,
      run: (override, { tx }) => setup.saveOverride(tx, override),
    }),
  };
}
