// On a stand-in driver, whose captures are made up. test/gpu has the real ones.
import assert from "node:assert/strict";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { lineOf, PROGRAMS, temporaryFolder } from "../support/programs";
import { buildLauncher, LAUNCHER, STAND_IN_DEBUGGER } from "../support/standInDriver";
import { standInFinder } from "../support/standInFinder";
import { SCENARIOS } from "../support/tapes/scenarios";
import { configurationOnTape } from "../support/tapes/stages";
import { inProject } from "./support/project";
import { eventually, shows } from "./support/workbench";

const logFolder = temporaryFolder({ after });
const [logFile, text] = [join(logFolder, "trace"), readFileSync(join(PROGRAMS, "drift.cu"), "utf8")];
const configuration = {
  ...{
    type: "lanewise",
    request: "launch",
    name: "drift",
    program: buildLauncher(["-G", "-arch=sm_90"]),
    args: ["3", "trap", "3"],
  },
  ...{ debuggerPath: STAND_IN_DEBUGGER, logFile, console: "internalConsole" },
  compileCommand: "nvcc -G -arch=sm_90 drift.cu",
};
const finder = standInFinder(logFolder);
const configurations = [
  configuration,
  { ...configuration, name: "cells", args: ["memory"] },
  { ...configurationOnTape(logFolder, "non-finite", SCENARIOS["non-finite"]), logFile },
  {
    ...{ ...configuration, name: "sighted", program: "/bin/sh", args: finder.script(["advance"], "true") },
    debuggerPath: join(finder.bin, "cuda-gdb"),
  },
];
symlinkSync(STAND_IN_DEBUGGER, configurations[3].debuggerPath);
const files = {
  "drift.cu": text,
  ".vscode/launch.json": { configurations },
  ".vscode/settings.json": { "lanewise.clangd.mode": "off", "lanewise.showKernelCodeLens": false },
};
const traced = (pattern) => eventually(() => assert.ok(pattern.test(readFileSync(logFile, "utf8")), `${pattern}`));

inProject("launches", files, (projectTest) => {
  projectTest("the Launches view lists them, and restarts at one", async (ui) => {
    await ui.start("drift");
    await shows(ui.focusItem, /No kernel/);
    await ui.showOnly("Launches");
    const rows = ui.rows("Launches");
    await shows(rows.first(), new RegExp(`^6 tally ?<<<1, 256>>> · launcher\\.c:${lineOf(LAUNCHER, "tally")}$`));
    await ui.contextMenu(rows.filter({ hasText: /^3/ }), "Restart and Stop Here");
    await traced(/break_on_launch application[^]*"command":"exceptionInfo"/);
    await ui.page.locator(".exception-widget").waitFor();
  });

  projectTest("Reload Kernel puts an error in Problems, and takes it out with the fix", async (ui) => {
    writeFileSync(join(ui.folder, "drift.cu"), text.replace("- step;", "- stop;"));
    await ui.open("drift.cu");
    await ui.command("Lanewise: Reload Kernel");
    await shows(ui.page.locator(".markers-panel"), /identifier "stop" is undefined/);
    writeFileSync(join(ui.folder, "drift.cu"), text.replace("- step;", "+ step;"));
    await ui.open("drift.cu");
    await ui.command("Lanewise: Reload Kernel");
    await shows(
      ui.page.locator(".notification-list-item-message"),
      /Reloaded advance\. The new code runs from launch 7 on/,
    );
    await shows(ui.page.locator(".markers-panel"), /No problems/);
    await ui.command("Notifications: Clear All Notifications");
  });

  projectTest("a capture is drawn, searched by keyboard, saved, and rerun to a thread", async (ui) => {
    await ui.open("drift.cu", lineOf("drift.cu", "store"));
    await ui.command("Lanewise: Capture the Whole Grid");
    await ui.answer("Capture the Whole Grid", "v");
    await ui.quickRows.filter({ hasText: "The next launch" }).click();
    const view = await ui.webview("canvas");
    await shows(view.locator(".subject"), /^v in launch 7 \(advance\): 1,048,320 of 1,048,576 threads/);
    await view.getByRole("button", { name: "Save CSV…" }).click();
    const file = join(ui.folder, "v.csv");
    await ui.answer("Save", file);
    await eventually(() => assert.ok(readFileSync(file, "utf8").endsWith("\n4094,0,0,255,0,0,1048319\n")));
    assert.match(readFileSync(file, "utf8"), /^blockIdx\.x,.*,v\n0,0,0,0,0,0,0\n[^]*\n3038,0,0,49,0,0,NaN\n/);
    await view.getByRole("button", { name: "Next NaN" }).press("Enter");
    await shows(view.locator(".readout"), /^block \(3038,0,0\) thread \(49,0,0\): v = NaN/);
    await view.locator("canvas").press("Enter");
    await ui.quickRows.filter({ hasText: "Restart and stop in block (3038,0,0)" }).click();
    await traced(/--line 13[^]*"command":"exceptionInfo"/);
    await ui.page.keyboard.press("F5");
    await ui.focusItem.waitFor({ state: "hidden" });
    await ui.command("Debug Console: Focus on Debug Console View");
    await shows(
      ui.page.locator(".repl"),
      /before a thread with \$launch == 7 && blockIdx\.x == 3038 .* threadIdx\.x == 49 /,
    );
  });

  projectTest("an element that is chosen in the array view stops the program when it changes", async (ui) => {
    await ui.closeEditors();
    await ui.open(LAUNCHER, lineOf(LAUNCHER, "allocated"));
    await ui.page.keyboard.press("F9");
    await ui.start("cells");
    await ui.page.locator(".codicon-debug-stackframe").first().waitFor();
    await ui.command("Remove All Breakpoints");
    await ui.command("Lanewise: View as Array");
    await ui.answer("View as Array", "(int*)cells + 20,4");
    const view = await ui.webview("canvas");
    await shows(view.locator(".subject"), /^4 int32/);
    for (const key of ["ArrowRight", "ArrowRight", "Enter"]) await view.locator("canvas").press(key);
    await view.getByRole("button", { name: "Break When [1] Changes" }).press("Enter");
    await shows(
      ui.page.locator(".notification-list-item-message"),
      /will stop when \(\(int\*\)cells \+ 20\)\[1\] changes/,
    );
    await ui.command("Debug: Continue");
    await traced(/\[1\] changed from 0 to 1 in launch 3/);
    await ui.stop();
    await ui.closeEditors();
  });

  projectTest("an infinity that is meant is ignored from then on, until that is taken back", async (ui) => {
    await ui.showOnly("Breakpoints");
    for (const name of ["NaN Stored", "Infinity Stored"])
      await ui.rows("Breakpoints").filter({ hasText: name }).locator("[type=checkbox], [role=checkbox]").click();
    await ui.start("non-finite");
    await shows(ui.page.locator(".exception-widget"), /\(mask\) stored minus infinity/);
    await ui.page.getByRole("button", { name: "Ignore This Place" }).click();
    await traced(/"event":"cuda\/ignoredStores"/);
    await ui.command("Debug: Continue");
    await shows(ui.page.locator(".exception-widget"), /stored a NaN \(half\) to out\[1234\]/);
    await ui.stop();
    await ui.start("drift");
    await shows(ui.focusItem, /No kernel/);
    // The box takes the keyboard when it opens.
    await shows(ui.page.locator(".exception-widget"), /SIGTRAP/);
    await ui.typeInDebugConsole("cuda ignore");
    await shows(ui.page.locator(".repl"), /inf in mask/);
    await ui.stop();
    await ui.command("Lanewise: Stop at Ignored Places Again");
    await ui.quickRows.filter({ hasText: "Infinity in mask" }).click();
    await ui.page.keyboard.press("Enter");
    await ui.command("Lanewise: Stop at Ignored Places Again");
    await shows(ui.page.locator(".notification-list-item-message"), /No place is ignored/);
  });

  projectTest("Find First NaN names the store, and starts a run that is to stop there", async (ui) => {
    await ui.command("Lanewise: Find First NaN");
    await ui.quickRows.filter({ hasText: "sighted" }).click();
    await shows(ui.page.locator(".notification-list-item-message"), /^advance, launch 3001, .* stored a NaN/);
    await ui.page.getByRole("button", { name: "Stop There" }).click();
    await shows(ui.page.locator(".notification-list-item-message"), /did not repeat the first: .* launch 3001/);
  });
});
