import { after, test } from "node:test";
import type { Page } from "playwright-core";
import { startEditor } from "./server";
import { textsOf, Workbench } from "./workbench";

// All test files are bundled into one, so they share this editor.
export const editor = await startEditor({ lean: true });
after(() => editor.close());
const workbench = new Workbench(editor.page, editor.folder, editor.logFile);

const PARTS = {
  tabs: ".tab",
  cursor: '[id="status.editor.selection"]',
  focus: '[id="lanewise.lanewise.focus"]',
  dialog: ".monaco-dialog-box",
  notifications: ".notification-list-item-message",
  picker: ".quick-input-widget",
  suggestions: ".suggest-widget",
  editor: ".editor-instance .view-lines",
  sideBar: ".sidebar",
  panel: ".part.panel",
};

/** For a log that is read without the screenshot, as CI's is. */
async function describeWindow(page: Page) {
  const keyboard = await page.evaluate(() => document.activeElement?.outerHTML.slice(0, 200));
  const lines = [`keyboard: ${keyboard}`];
  for (const [part, selector] of Object.entries(PARTS)) {
    const text = (await textsOf(page.locator(`${selector}:visible`))).join(" | ");
    if (text) lines.push(`${part}: ${text.slice(0, 400)}`);
  }
  return lines.join("\n");
}

export async function screenshotOnFailure(page: Page, name: string, body: () => Promise<void>) {
  try {
    await body();
  } catch (error) {
    await page.screenshot({ path: `.cache/failures/${name.replace(/\W+/g, "-").slice(0, 60)}.png` });
    throw new Error(`The window at the failure:\n${await describeWindow(page)}`, { cause: error });
  }
}

/** A test that leaves no session, editor or other side bar behind, and a screenshot in .cache/failures when it fails. */
export function editorTest(name: string, body: (workbench: Workbench) => Promise<void>) {
  test(name, async () => {
    try {
      await screenshotOnFailure(editor.page, name, () => body(workbench));
    } finally {
      await workbench.stop();
      await workbench.closeEditors();
      await workbench.showRunView();
    }
  });
}
