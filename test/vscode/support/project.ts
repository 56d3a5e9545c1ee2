import { dirname, join } from "node:path";
import { after, before, describe, test } from "node:test";
import { removeFolder } from "../../support/programs";
import { writeFiles } from "../../support/projects";
import { openWindow } from "./server";
import { editor, screenshotOnFailure } from "./suite";
import { Workbench } from "./workbench";

type ProjectTest = (name: string, body: (workbench: Workbench) => Promise<void>) => void;

/** Tests that follow one another in a window of their own, on a folder with just these files. */
export function inProject(name: string, files: object, define: (projectTest: ProjectTest) => void, extension?: string) {
  describe(`in the project "${name}"`, () => {
    const folder = join(dirname(editor.folder), name);
    let workbench: Workbench;
    before(async () => {
      workbench = new Workbench(
        await openWindow(editor.page, writeFiles(folder, files), extension),
        folder,
        editor.logFile,
      );
    });
    after(async () => {
      await workbench.page.close();
      await removeFolder(folder);
    });
    define((title, body) => {
      void test(title, async () => {
        try {
          await screenshotOnFailure(workbench.page, title, () => body(workbench));
        } catch (error) {
          // A session that is left over would fail the next test too.
          await workbench.stop();
          throw error;
        }
      });
    });
  });
}
