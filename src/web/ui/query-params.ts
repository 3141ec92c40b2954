import { useSearchParams } from "wouter";
import { useSearch } from "wouter/use-browser-location";

/** A page's filters, kept in its address so that a reload or a link shows the same. An empty value is left out. */
export function useQueryParams(): [URLSearchParams, (changes: Record<string, string>) => void] {
  const [, setParams] = useSearchParams();
  // The router's own parameters are decoded twice, which garbles a text such as "5%cashback".
  const params = new URLSearchParams(useSearch());
  function change(changes: Record<string, string>): void {
    const merged = Object.entries({ ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });
    setParams(new URLSearchParams(merged.filter(([, value]) => value !== "")), { replace: true });
  }
  return [params, change];
}
