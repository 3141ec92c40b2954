import { z } from "zod";

// Zod tries `eval` when the first object schema is made, and the content security policy reports the attempt.
z.config({ jitless: true });
