import { findProgram } from "./requirements.ts";

export const findChromium = () =>
  findProgram(
    "Chromium",
    ["chromium", "chromium-browser", "google-chrome", "Google Chrome", "chrome.exe"],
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
