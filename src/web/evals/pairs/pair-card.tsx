import type { ReactNode } from "react";
import { Link } from "wouter";
import type { JudgedPair } from "../../../core/evals/pairs.ts";
import { ordersAgree, type Winner } from "../../../core/evals/verdict-details.ts";
import { paths } from "../../frame/paths.ts";
import { Badge } from "../../ui/badge.tsx";
import { Exhibit, OutputValue, Value } from "../../ui/value.tsx";

export type SideNames = Record<Exclude<Winner, "tie">, string>;

interface PairCardProps {
  taskId: string;
  pair: JudgedPair;
  names: SideNames;
  /** Where a person can choose. Without it, their choice is only shown. */
  choice?: ReactNode;
}

/** Two outputs for one input. Under each is what the judge said when that one came first. */
export function PairCard({ taskId, pair, names, choice }: PairCardProps): ReactNode {
  const { item_id, input, repeat, winner, orders, preferred } = pair;
  const texts = { baseline: pair.baseline_output, candidate: pair.output };
  const outcome = (side: Winner): string => (side === "tie" ? "a tie" : names[side]);
  return (
    <article aria-label={`Pair for ${input.slice(0, 60)}`} className="panel flex flex-col gap-3 p-4">
      <Exhibit
        title={repeat > 0 ? `Input, repeat ${repeat + 1}` : "Input"}
        capped
        aside={
          <div className="flex items-center gap-3">
            {winner === "tie" && (
              <Badge tone={ordersAgree(pair) ? "neutral" : "warning"}>
                {ordersAgree(pair) ? "Tie" : "Tie: the order decided"}
              </Badge>
            )}
            <Link href={paths.item(taskId, item_id)} className="text-link">
              Open in the dataset
            </Link>
          </div>
        }
      >
        <Value value={input} />
      </Exhibit>
      <div className="grid grid-flow-col grid-cols-2 grid-rows-[auto_auto] gap-x-4 gap-y-2">
        {(["baseline", "candidate"] as const).map((side) => {
          const order = orders.find(({ first }) => first === side);
          return (
            <div key={side} className="contents">
              <Exhibit title={names[side]} capped aside={winner === side && <Badge tone="success">Wins</Badge>}>
                <OutputValue text={texts[side]} />
              </Exhibit>
              <div className="min-w-0">
                {order && (
                  <>
                    <p className="text-xs text-muted wrap-anywhere">
                      With this as A, the judge chose{" "}
                      {order.winner === "tie" ? "a tie" : order.winner === side ? "A" : "B"}
                    </p>
                    <p className="verbatim">{order.reason}</p>
                  </>
                )}
              </div>
            </div>
          );
        })}
      </div>
      {orders.length === 0 && pair.reason && <p className="line-clamp-2 text-muted wrap-anywhere">{pair.reason}</p>}
      {choice ?? (preferred && <p className="font-medium">The person chose: {outcome(preferred)}</p>)}
    </article>
  );
}
