import { expect } from "vitest";
import { startApp } from "../../support/app.ts";
import { openPage } from "../../support/browser.ts";
import { newChat, setPrices } from "../../support/chat.ts";
import { startModel } from "../../support/model.ts";

/** What Chromium logs by itself when a test breaks a request or stops the server. */
export const NETWORK_ERRORS = /Failed to load resource|net::ERR_/;

/** A workbench whose assistant is a model server that the test answers for. Both models cost $1 a million tokens. */
export async function startWorkbench(script?, { window = 200_000, ...options } = {}) {
  const model = await startModel(script, { window });
  const app = await startApp({ model, ...options });
  await setPrices(app);
  return {
    app,
    model,
    /** Starts a conversation as another tab would, and returns its id. */
    async converse(content: string, fields = {}) {
      const chat = await newChat(app, fields);
      await chat.send(content);
      return chat.id;
    },
    open: async (path = "/", pageOptions = {}) => chatIn(await openPage(app, path, pageOptions)),
  };
}

export function chatIn(page) {
  const composer = page.getByRole("textbox", { name: "Message", exact: true });
  const queue = page.getByRole("region", { name: "Queued messages" });
  return {
    page,
    composer,
    transcript: page.getByRole("region", { name: "Transcript" }),
    activity: page.getByRole("status", { name: "Activity" }),
    queue,
    queued: () => queue.getByRole("listitem").getByRole("paragraph").allInnerTexts(),
    approval: page.getByRole("region", { name: "Approval" }),
    history: page.getByRole("navigation", { name: "Conversations" }),
    dialog: page.getByRole("dialog"),
    autoSwitch: page.getByRole("switch", { name: "Auto mode" }),
    tab: (name: string) => page.getByRole("tab", { name }),
    tabNames: () => page.getByRole("tab").allInnerTexts(),
    id: () => new URL(page.url()).pathname.split("/").at(-1),
    async send(text: string) {
      await composer.fill(text);
      await composer.press("Enter");
    },
    /** Another tab of the same browser. */
    async anotherTab(url = page.url()) {
      const other = await page.context().newPage();
      await other.goto(url);
      return chatIn(other);
    },
  };
}

/** Polls the text of a locator: `await textOf(chat.transcript).toContain("…")`. */
export const textOf = (locator) => expect.poll(async () => (await locator.allInnerTexts()).join("\n"));

export const occurrences = async (locator, text: string) => (await locator.innerText()).split(text).length - 1;

export const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement);

/** Holds back the requests that match, until the function that it returns is called. */
export async function holdRequests(page, url) {
  let release: () => void;
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(url, (route) => released.then(() => route.fallback()).catch(() => {}));
  return release;
}
