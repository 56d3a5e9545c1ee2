import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { statusOf } from "../support/programs";
import { editorTest } from "./support/suite";
import { eventually, shows } from "./support/workbench";

editorTest("gutter, F5, and a lane picked from the status bar changes the variables", async (ui) => {
  await ui.open("tiles.cu", 15);
  await ui.clickGutter(15);
  await ui.page.locator(".editor-instance .codicon-debug-breakpoint").waitFor();
  await ui.revealing(() => ui.page.keyboard.press("F5"));
  await shows(ui.focusItem, /block \(\d,0,0\)/);

  await shows(ui.rows("Where Is Everyone"), /512 threads/);
  await ui.webview(".chooser");
  await ui.showOnly("Variables", "Call Stack", "Breakpoints");
  await ui.focus("block (2,0,0) thread (1,0,0)");
  await shows(ui.variables, /^v = 1056$/);
  await ui.focusItem.click();
  await shows(ui.page.locator(".quick-input-title"), /block \(0\.\.3, 0, 0\) thread \(0\.\.15, 0\.\.15, 0\)/);
  await shows(ui.quickRows, /Kernel \d+: tiles.*4 of 4 blocks/);
  await shows(ui.quickRows, /Warp 7.*16 active, 16 divergent/);
  await ui.quickRows.filter({ hasText: "Lane 3" }).first().click();
  await shows(ui.focusItem, /block \(2,0,0\) thread \(3,0,0\) lane 3/);
  await shows(ui.variables, /^v = 2240$/);
  await shows(ui.callStack, /\(3,0,0\)/);

  await ui.selectFrame(/^tiles/);
  await shows(ui.variables, /^gid = 515$/);
  await ui.command("Remove All Breakpoints");
});

editorTest("the gutter takes a breakpoint in a .cuh file", async (ui) => {
  await ui.open("header.cuh", 7);
  await ui.clickGutter(7);
  await shows(ui.rows("Breakpoints"), /header\.cuh.*7/);
  await ui.command("Remove All Breakpoints");
});

editorTest("the picker checks typed coordinates, and commands move by lane, warp and block", async (ui) => {
  await ui.openDump("tiles");
  await ui.showOnly("Variables");
  const before = await ui.focusItem.innerText();
  await ui.focusItem.click();
  await shows(ui.quickRows, /Lane 1/);
  await ui.quickInput.press("Enter");
  await ui.focusItem.click();
  for (const [typed, verdict] of [
    [before, /lane 1 of the block's warp 0/],
    ["Warp 1", /thread \(1,2,0\)/],
    ["thread (16,0,0)", /out of range.*0\.\.15/],
    ["blok 1", /"blok" is none of/],
    ["block 3 thread (5,2)", /block \(3,0,0\) thread \(5,2,0\).*lane 5/],
  ] as const) {
    await ui.quickInput.fill(typed);
    await shows(ui.quickRows, verdict);
  }
  assert.equal(await ui.focusItem.innerText(), before);
  await ui.quickInput.press("Enter");
  await shows(ui.variables, /^k = 37$/);

  for (const [command, focus] of [
    ["Next Lane", /block \(3,0,0\) thread \(6,2,0\)/],
    ["Previous Warp", /block \(3,0,0\) thread \(6,0,0\)/],
    ["Next Block", /block \(0,0,0\) thread \(6,0,0\)/],
  ] as const) {
    await ui.revealing(() => ui.command(`Lanewise: ${command}`));
    await shows(ui.focusItem, focus);
  }
  await shows(ui.variables, /^gid = 6$/);
});

editorTest("the picker moves between kernels that run at once", async (ui) => {
  await ui.openDump("pair");
  for (const [kernel, variable] of [
    [/: otherSpin/, /^mark = 22$/],
    [/: spin/, /^tag = 11$/],
  ]) {
    await ui.focusItem.click();
    await ui.quickRows.filter({ hasText: kernel }).click();
    await shows(ui.variables, variable!);
    await shows(ui.focusItem, /^(otherS|s)pin kernel \d/);
  }
});

editorTest(
  "a host program reads the integrated terminal, stops and steps, and the array viewer follows",
  async (ui) => {
    const terminal = ui.page.locator(".xterm-rows");
    await ui.open("greet.cpp", 9);
    await ui.clickGutter(9);
    await ui.start("greet");
    await shows(terminal, /Who is there\?/);
    await shows(ui.focusItem, /Running/);
    await ui.page.locator(".terminal-wrapper.active").click();
    await ui.page.keyboard.type("Grace\n");
    await shows(ui.variables, /^length = 5$/);
    await shows(ui.focusItem, /No kernel/);
    await ui.contextMenu(ui.lineNumber(10), "Run to Thread Here");
    await ui.answer("Run to greet.cpp:10", "warp 1");
    await shows(ui.page.locator(".notification-list-item-message"), /needs a block or a thread/);
    await ui.command("Notifications: Clear All Notifications");
    await ui.revealing(() => ui.command("Debug: Step Over"));
    await shows(terminal, /Hello, Grace/);

    await ui.command("Lanewise: View as Array");
    await ui.answer("View as Array", "&length");
    const array = await ui.webview("canvas");
    await array.locator("[name=shape]").fill("1");
    await array.locator("[name=shape]").press("Enter");
    await shows(array.locator(".statistics"), /mean 5 /);
    await ui.revealing(() => ui.command("Debug: Step Over"));
    await shows(array.locator(".statistics"), /mean 10 /);
    await ui.command("Debug: Continue");
    await ui.focusItem.waitFor({ state: "hidden" });
    await ui.command("Remove All Breakpoints");
  },
);

editorTest("a bad attribute is named, and launch.json completes attributes", async (ui) => {
  await ui.start("misspelt");
  await shows(ui.page.locator(".monaco-dialog-box"), /"args": expected a string or an array/);
  await ui.cancelDialog();

  await ui.open(".vscode/launch.json", 6);
  await ui.page.keyboard.insertText('"breakOn');
  await ui.suggests("breakOnLaunch");
});

editorTest("the picker shows a process's rank, attaches to it, and Stop leaves it running", async (ui) => {
  const child = spawn(join(ui.folder, "greet"), { env: { PMI_RANK: "3" } });
  try {
    await ui.command("Lanewise: Attach to a Process");
    await shows(ui.quickRows, /^greet \(rank 3\)/);
    await ui.answer("Attach to a Process", "greet (rank 3)");
    await ui.showOnly("Call Stack");
    await shows(ui.callStack, /^main/);
    await ui.command("Debug: Disconnect");
    await eventually(() => assert.equal(statusOf(child.pid, "TracerPid"), "0"));
  } finally {
    child.kill();
  }
});

editorTest("with a pipe, the picker lists the processes behind it", async (ui) => {
  const child = spawn(join(ui.folder, "greet"), { env: { PMI_RANK: "4" } });
  try {
    await ui.start("far process");
    await shows(ui.quickRows, /^greet \(rank 4\)/);
    assert.equal(readFileSync(join(ui.folder, "pipe.log"), "utf8"), "used\n");
    await ui.answer("Attach to a Process", "greet (rank 4)");
    await ui.showOnly("Call Stack");
    await shows(ui.callStack, /^main/);
  } finally {
    await ui.stop();
    child.kill();
  }
});
