import type { InputOf } from "../../core/client.ts";
import { Split } from "../../core/schemas.ts";

export const SHOWN = [
  { value: "", label: "Rated or not" },
  { value: "unrated", label: "Outputs to rate" },
  { value: "rated", label: "Rated" },
] as const;

/** Which of a task's items the page is about. The listing, the bulk edits and the exports all take it. */
export type ItemFilter = Omit<InputOf<"list_items">, "task_id" | "cursor" | "limit">;

export function filterOf(params: URLSearchParams): ItemFilter {
  const show = params.get("show");
  return {
    search: params.get("search") || undefined,
    split: Split.safeParse(params.get("split")).data,
    tag: params.get("tag") || undefined,
    ...(show === "unrated" && { rated: false, has_output: true }),
    ...(params.get("labels") === "model" && { model_labelled: true }),
    ...(show === "rated" && { rated: true }),
  };
}

export const isNarrowed = (filter: ItemFilter): boolean => Object.values(filter).some((value) => value !== undefined);

/** The search text is left out: it may be a test item's words, which the assistant must not learn. */
export function describeFilter({ split, tag, search, rated, model_labelled }: ItemFilter): string {
  const parts = [
    split && `the ${split} split`,
    tag && `the tag "${tag}"`,
    search && "a search",
    model_labelled && "model-labelled items",
    rated !== undefined && `${rated ? "rated" : "unrated"} outputs`,
  ];
  return parts.some(Boolean) ? `, filtered to ${parts.filter(Boolean).join(" and ")}` : "";
}
