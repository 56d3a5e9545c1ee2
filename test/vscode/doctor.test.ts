import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { lineOf, PROGRAMS } from "../support/programs";
import { buildProgram, MAIN } from "../support/unhit";
import { editorTest } from "./support/suite";
import { eventually, shows, textsOf } from "./support/workbench";

const build = () => buildProgram("-g -G -arch=sm_90", "-g -arch=sm_90");

editorTest(
  "a program built elsewhere gets its source mapping, and the doctor's findings are the command line's",
  async (ui) => {
    const program = await build();
    const launchFile = join(ui.folder, ".vscode/launch.json");
    const original = readFileSync(launchFile, "utf8");
    const entry = JSON.stringify({ type: "lanewise", request: "launch", name: "moved", program, args: ["leave"] });
    const notice = (text) => ui.page.locator(".notification-toast").filter({ hasText: text });
    try {
      writeFileSync(launchFile, original.replace(/\]\s*\}\s*$/, `,\n// Built in CI.\n${entry}]}`));
      await ui.open(MAIN, lineOf(MAIN, "store"));
      await ui.clickGutter(lineOf(MAIN, "store"));
      await ui.start("moved");
      await ui.page.locator(".editor-instance .squiggly-info").first().waitFor();
      await notice("was built from").getByRole("button", { name: "Add Source Mapping" }).click();
      await notice("mapping was added").waitFor();
      const edited = readFileSync(launchFile, "utf8");
      assert.ok(edited.includes("// Built in CI.") && edited.includes(`"${PROGRAMS}": "\${workspaceFolder}"`), edited);
      await ui.command("Notifications: Clear All Notifications");

      await ui.command("Lanewise: Run Doctor");
      const report = await ui.webview("table.findings");
      const { findings } = JSON.parse(
        spawnSync(process.execPath, ["dist/cli.js", "doctor", "--json", program]).stdout.toString(),
      );
      const rows = await textsOf(report.locator("td"));
      assert.equal(rows.length, findings.length);
      // With the mapping, the editor looks at the workspace's copy of the sources.
      for (const { message } of findings.filter(({ id }) => id !== "sources"))
        assert.ok(
          rows.some((row) => row.startsWith(message)),
          message,
        );

      await report.locator("tr", { hasText: "without -G" }).getByText("Copy").first().click();
      await eventually(async () => assert.equal(await ui.page.evaluate(() => navigator.clipboard.readText()), "-g -G"));
      await report.locator("tr", { hasText: "without -G" }).getByText("Troubleshooting").click();
      const heading = (await ui.webview("#built-without--g")).locator("#built-without--g");
      await shows(heading, /Built without -G/);
      await eventually(async () =>
        assert.ok(Math.abs(await heading.evaluate((node) => node.getBoundingClientRect().top)) < 150),
      );
    } finally {
      writeFileSync(launchFile, original);
      await ui.command("Remove All Breakpoints");
    }
  },
);
