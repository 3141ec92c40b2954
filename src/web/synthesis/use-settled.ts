import { useEffect, useState } from "react";

const PAUSE_MS = 300;

/** A value as it was when typing last paused, so that no request is made for each key. */
export function useSettled<Value>(value: Value): Value {
  const [settled, setSettled] = useState(value);
  const json = JSON.stringify(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(JSON.parse(json)), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [json]);
  return settled;
}
