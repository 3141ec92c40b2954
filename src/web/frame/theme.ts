import { z } from "zod";
import { createPreference } from "../ui/store.ts";

export const theme = createPreference("theme", z.enum(["system", "light", "dark"]).catch("system"));

function applyTheme(): void {
  if (theme.get() === "system") delete document.documentElement.dataset.theme;
  else document.documentElement.dataset.theme = theme.get();
}

applyTheme();
theme.subscribe(applyTheme);
