import { afterAll } from "vitest";
import { closeBrowser } from "./browser.ts";

// Test files share their modules, and only this one is run anew for each.
afterAll(closeBrowser);
