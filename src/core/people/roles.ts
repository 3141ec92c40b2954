import { z } from "zod";

/** From the fewest rights to the most. Each role may do all that those before it may. */
export const Role = z.enum(["rater", "member", "owner"]);
export type Role = z.infer<typeof Role>;

export const hasRole = (role: Role, needed: Role): boolean =>
  Role.options.indexOf(role) >= Role.options.indexOf(needed);
