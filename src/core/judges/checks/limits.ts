import { z } from "zod";
import { formatCost, formatCount } from "../../format.ts";
import { field } from "../fields.ts";
import { costOf, latencyOf } from "../measures.ts";
import { defineCheck, passIf } from "./define.ts";

export const maxLatency = defineCheck({
  type: "max_latency",
  title: "Fast enough",
  passesWhen: "the output took at most so long to make",
  options: { ms: field(z.number().min(0), "The most milliseconds that pass.", { label: "Most milliseconds" }) },
  compile: (spec) => (_text, _expected, subject) => {
    const ms = latencyOf(subject);
    const seen = `Took ${formatCount(ms)} ms`;
    return passIf(ms <= spec.ms, `${seen}.`, `${seen}, which is over ${formatCount(spec.ms)}.`);
  },
});

export const maxCost = defineCheck({
  type: "max_cost",
  title: "Cheap enough",
  passesWhen: "the output cost at most so much to make",
  options: { usd: field(z.number().min(0), "The most US dollars that pass.", { label: "Most US dollars" }) },
  compile: (spec) => (_text, _expected, subject) => {
    const usd = costOf(subject);
    const seen = `Cost ${formatCost(usd)}`;
    return passIf(usd <= spec.usd, `${seen}.`, `${seen}, which is over ${formatCost(spec.usd)}.`);
  },
});
