import { after, test } from "node:test";
import type { Page } from "playwright-core";
import { startEditor } from "./server";
import { Workbench } from "./workbench";

// All test files are bundled into one, so they share this editor.
export const editor = await startEditor({ lean: true });
after(() => editor.close());
const workbench = new Workbench(editor.page, editor.folder, editor.logFile);

export async function screenshotOnFailure(page: Page, name: string, body: () => Promise<void>) {
  try {
    await body();
  } catch (error) {
    await page.screenshot({ path: `.cache/failures/${name.replace(/\W+/g, "-").slice(0, 60)}.png` });
    throw error;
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
