import type { JobNews } from "../core/jobs/job.ts";
import { defineTopic } from "../queue/bus.ts";

/** Every change of status at once, and progress a few times a second. The jobs are as a person sees them. */
export const jobNews = defineTopic<JobNews>("job-news");

/** A slice found no room even to record that it had failed, so its job's row says nothing of it. Sent at every try. */
export const sliceOutOfRoom = defineTopic<{ slice_id: string }>("slice-out-of-room");
