import { findProgram } from "./requirements.ts";

/** The headless shell is the same engine without the window around it, and takes a quarter less CPU. */
export const findChromium = () =>
  findProgram(
    "Chromium",
    ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "Google Chrome", "chrome.exe"],
    ["/Applications/Google Chrome.app/Contents/MacOS", "C:\\Program Files\\Google\\Chrome\\Application"],
  );

export const CHROMIUM_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];
