import type { ReactNode } from "react";
import type { Schemas } from "../../core/client.ts";

export const LiveProvider = ({ children }: { children: ReactNode }): ReactNode => children;

export const useLiveJobs = (): Array<Schemas["Job"]> => [];
