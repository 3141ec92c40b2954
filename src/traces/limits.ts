const MIB = 2 ** 20;

/** Before and after decompression. It is the limit that the OTLP specification recommends. */
export const MAX_EXPORT_BYTES = 20 * MIB;
export const MAX_SPANS_PER_EXPORT = 100_000;
export const MAX_SPAN_BYTES = 4 * MIB;
export const MAX_SPANS_PER_TRACE = 5000;
export const MAX_TRACE_BYTES = 64 * MIB;

/** Beyond either, a sender is told to try again, so that a burst waits in its memory and not in ours. */
export const MAX_WAITING_EXPORTS = 64;
export const MAX_WAITING_BYTES = 64 * MIB;
