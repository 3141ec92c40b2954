import type { Client } from "../../core/client.ts";
import { formatCost, plural } from "../../core/format.ts";
import { plain } from "../terminal.ts";
import type { Run } from "./jobs.ts";

export interface Planned {
  name: string;
  run: Run;
}

export type Estimate = Awaited<ReturnType<typeof estimate>>;

export const estimate = async (client: Client, { name, run }: Planned, keyless = false) => ({
  name,
  ...(await client.call("estimate_eval", { ...run, keyless })),
});

export function estimatesText(estimates: Estimate[]): string {
  const sections = estimates.map(({ name, items, calls, usd, tokens, first_request }) => {
    const cost = usd === null ? "at an unknown price" : `about ${formatCost(usd)}`;
    return [
      `== ${name}`,
      ...(first_request ?? []).map(({ role, content }) => `[${role}]\n${content}`),
      `${plural(items, "item")}, ${plural(calls, "model call")} to make, about ${plural(tokens, "token")}, ${cost}.`,
    ].join("\n\n");
  });
  return plain(sections.join("\n\n"));
}
