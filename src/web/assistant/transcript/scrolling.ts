import { type RefObject, useLayoutEffect, useRef, useState } from "react";

const PAGE = 40;
const AT_END_PX = 24;
const NEAR_TOP_PX = 600;

interface Place {
  top: number;
  following: boolean;
  /** The index of the first row that is drawn. */
  first: number;
}

/** Where each transcript was left, so that coming back to its tab finds the same place. */
const places = new Map<string, Place>();

export interface Scrolling {
  viewport: RefObject<HTMLDivElement | null>;
  content: RefObject<HTMLDivElement | null>;
  first: number;
  following: boolean;
  onScroll(): void;
  showEarlier(): void;
  follow(): void;
  /** Holds the view still, for a reader who has just opened something above the end. */
  hold(): void;
}

/** Follows a growing list of rows until the reader scrolls up. Only its tail is drawn, and more as the top nears. */
export function useScrolling(key: string, rows: number): Scrolling {
  const viewport = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const [place] = useState((): Place => {
    const left = places.get(key);
    return left && !left.following ? left : { top: 0, following: true, first: Math.max(0, rows - PAGE) };
  });
  const [first, setFirst] = useState(place.first);
  const [following, setFollowing] = useState(place.following);
  const distanceFromEnd = useRef<number>(undefined);
  if (following && rows - first > 3 * PAGE) setFirst(rows - PAGE);

  useLayoutEffect(() => {
    const box = viewport.current;
    if (!box || !content.current) return;
    places.set(key, place);
    const keepUp = (): void => {
      // The reader may have scrolled up within this frame, before the event that says so.
      const leaving = box.scrollTop < Math.min(place.top, box.scrollHeight - box.clientHeight) - 1;
      if (box.scrollHeight - box.scrollTop - box.clientHeight < 1) {
        place.following = true;
        setFollowing(true);
      }
      if (!place.following || leaving) return;
      box.scrollTop = box.scrollHeight;
      place.top = box.scrollTop;
    };
    box.scrollTop = place.top;
    keepUp();
    const observer = new ResizeObserver(keepUp);
    observer.observe(box);
    observer.observe(content.current);
    return () => observer.disconnect();
  }, [key, place]);

  useLayoutEffect(() => {
    place.first = first;
    const box = viewport.current;
    if (!box || distanceFromEnd.current === undefined) return;
    box.scrollTop = box.scrollHeight - distanceFromEnd.current;
    place.top = box.scrollTop;
    distanceFromEnd.current = undefined;
  }, [first, place]);

  function turnFollowing(on: boolean): void {
    place.following = on;
    setFollowing(on);
  }

  function showEarlier(): void {
    const box = viewport.current;
    if (!box || first === 0) return;
    turnFollowing(false);
    distanceFromEnd.current = box.scrollHeight - box.scrollTop;
    setFirst(Math.max(0, first - PAGE));
  }

  function onScroll(): void {
    const box = viewport.current;
    if (!box) return;
    const gap = box.scrollHeight - box.scrollTop - box.clientHeight;
    const movedUp = box.scrollTop < place.top && gap > 1;
    place.top = box.scrollTop;
    if (movedUp) turnFollowing(false);
    else if (gap < AT_END_PX) turnFollowing(true);
    if (movedUp && box.scrollTop < NEAR_TOP_PX) showEarlier();
  }

  function follow(): void {
    turnFollowing(true);
    viewport.current?.scrollTo({ top: viewport.current.scrollHeight });
  }

  return { viewport, content, first, following, onScroll, showEarlier, follow, hold: () => turnFollowing(false) };
}
