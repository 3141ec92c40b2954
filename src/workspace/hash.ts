import { hash } from "node:crypto";
import { canonicalJson } from "../core/json.ts";

/** 128 bits that name a value, whatever the order of its keys. */
export const fingerprintOf = (value: unknown): string => hash("sha256", canonicalJson(value)).slice(0, 32);
