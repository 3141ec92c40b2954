import { ModelFailure } from "../models/failure.ts";

/**
 * Why a call to the user's code failed. It has the kinds of a model's failure, so that the executor treats both alike.
 *
 * - `bad_request`: this item made it throw, crash or run out of time.
 * - `transient`: it said so, or its process was lost with several calls in flight. After a loss the next try runs alone.
 * - `rate_limited`: it passed on a 429.
 * - `unavailable`: it can't start, lacks a dependency, or fails on every item.
 */
export class ProgramFailure extends ModelFailure {}
