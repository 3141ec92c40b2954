import { formatCompact } from "../../core/format.ts";
import type { Price } from "../../core/models/model.ts";
import type { AvailableModel } from "../../core/models/providers.ts";

const rate = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD", maximumFractionDigits: 4 });

/** A price for a million tokens. */
export const formatRate = (usd: number): string => rate.format(usd);

const formatPrice = (price: Price | null): string =>
  price ? `${formatRate(price.input)} in, ${formatRate(price.output)} out per million tokens` : "Price unknown";

export const describeModel = ({ price, context_window }: AvailableModel): string =>
  context_window === null ? formatPrice(price) : `${formatPrice(price)} · ${formatCompact(context_window)} window`;
