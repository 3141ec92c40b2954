import type { JobNews } from "../core/jobs/job.ts";
import { defineTopic } from "../queue/bus.ts";

/** Every change of status at once, and progress a few times a second. The jobs are as a person sees them. */
export const jobNews = defineTopic<JobNews>("job-news");
