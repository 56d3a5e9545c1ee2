// Real VS Code on a live GPU.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile, lineOf, PROGRAMS } from "../support/programs";
import { editor, editorTest } from "../vscode/support/suite";
import { eventually, shows, textsOf, type Workbench } from "../vscode/support/workbench";

const BUILD_MS = 90_000;
const sourceFileMap = { [PROGRAMS]: "${workspaceFolder}" };
const configurations = [
  { name: "open file", program: "${file}" },
  { name: "drift", program: "${workspaceFolder}/drift.cu" },
  ...["bounds", "hang"].map((name) => ({ name, program: compile("faults.cu"), args: [name], sourceFileMap })),
].map((each) => ({ type: "lanewise", request: "launch", logFile: editor.logFile, ...each }));
writeFileSync(join(editor.folder, ".vscode/launch.json"), JSON.stringify({ configurations }));

const stopsAt = (ui: Workbench, focus: RegExp) => eventually(() => shows(ui.focusItem, focus), BUILD_MS);

editorTest("F5 stops in a kernel; focus, Lane Watch, a step and a restart follow", async (ui) => {
  await ui.open("tiles.cu", lineOf("tiles.cu", "transpose"));
  await ui.page.keyboard.press("F9");
  await ui.start("open file");
  await stopsAt(ui, /launch 1 block/);
  await ui.showOnly("Variables", "Call Stack");
  await shows(ui.callStack, /^Launch 1[^]*^main/);
  await ui.focus("thread (1,0,0)");
  await shows(ui.variables, /^tid = 1$/);
  await ui.command("Lanewise: Add to Lane Watch");
  await ui.answer("Add to Lane Watch", "tid");
  const cells = (await ui.webview(".chooser")).locator('[aria-busy="false"] .cell');
  await eventually(async () =>
    assert.deepEqual(
      await textsOf(cells),
      Array.from({ length: 32 }, (_, lane) => `${lane}`),
    ),
  );
  await ui.revealing(() => cells.nth(5).click());
  await shows(ui.variables, /^tid = 5$/);
  await ui.assertKeyboardIn(ui.page.locator("iframe.webview").last());

  await ui.revealing(() => ui.command("Debug: Step Over"));
  await shows(ui.selectedFrame, new RegExp(`${lineOf("tiles.cu", "branch")}:1`));
  await ui.revealing(() => ui.command("Debug: Restart"));
  await shows(ui.selectedFrame, new RegExp(`${lineOf("tiles.cu", "transpose")}:1`));
  await ui.command("Remove All Breakpoints");
});

editorTest("a data breakpoint, and then a compiled condition, stop in their one thread", async (ui) => {
  await ui.open("drift.cu", lineOf("drift.cu", "loop"));
  await ui.page.keyboard.press("F9");
  await ui.start("drift");
  await stopsAt(ui, /No kernel/);
  await ui.command("Remove All Breakpoints");
  await ui.showOnly("Watch");
  await ui.pane("Watch").hover();
  await ui.page.getByRole("button", { name: "Add Expression" }).click();
  await ui.pane("Watch").locator("input").fill("limits[0]");
  await ui.page.keyboard.press("Enter");
  await shows(ui.rows("Watch"), /42/);
  await ui.contextMenu(ui.rows("Watch").first(), "Break on Value Change");
  await ui.command("Debug: Continue");
  await stopsAt(ui, /launch 1502 block \(0,0,0\) thread \(255,0,0\)/);

  await ui.command("Remove All Breakpoints");
  await ui.open("drift.cu", lineOf("drift.cu", "store"));
  await ui.command("Debug: Add Conditional Breakpoint");
  await ui.assertKeyboardIn(ui.page.locator(".breakpoint-widget"));
  await ui.page.keyboard.insertText("v != v");
  await ui.page.keyboard.press("Enter");
  await ui.command("Debug: Continue");
  await stopsAt(ui, /launch 3001 block \(3038,0,0\) thread \(49,0,0\)/);
  await ui.command("Remove All Breakpoints");
});

editorTest("a fault shows its line and its launch", async (ui) => {
  await ui.start("bounds");
  await shows(ui.page.locator(".exception-widget"), /at faults\.cu:7 in store.*Launch 1 was made at faults\.cu/);
});

editorTest("a pause explains a hang", async (ui) => {
  await ui.start("hang");
  await shows(ui.focusItem, /Running/);
  await eventually(async () => {
    await ui.command("Debug: Pause");
    await shows(ui.focusItem, /block|No kernel/);
    if (/block/.test(await ui.focusItem.innerText())) return;
    await ui.command("Debug: Continue");
    assert.fail("The kernel has not started.");
  });
  await shows(ui.page.locator(".notification-list-item-message"), /126 threads wait at the barrier/);
});
