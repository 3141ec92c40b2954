import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import { ErrorNotice } from "./states.tsx";

export function ShowMore({ pages }: { pages: UseInfiniteQueryResult }): ReactNode {
  if (!pages.hasNextPage) return null;
  return (
    <>
      {pages.isFetchNextPageError && <ErrorNotice error={pages.error} />}
      <Button className="self-center" busy={pages.isFetchingNextPage} onClick={() => pages.fetchNextPage()}>
        Show more
      </Button>
    </>
  );
}
