import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "./button.tsx";

export function ShowMore({ pages }: { pages: UseInfiniteQueryResult }): ReactNode {
  if (!pages.hasNextPage) return null;
  return (
    <Button className="self-center" busy={pages.isFetchingNextPage} onClick={() => pages.fetchNextPage()}>
      Show more
    </Button>
  );
}
