import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { dirname, resolve } from "node:path";
import { compile, PROGRAMS, statusOf } from "../support/programs";
import { writeFiles } from "../support/projects";
import { inProject } from "./support/project";
import { editor } from "./support/suite";
import { eventually, shows, textsOf, type Workbench } from "./support/workbench";

const program = compile("host.cpp");
const launch = { request: "launch", program, stopAtEntry: true, logFile: editor.logFile };
const dump = { coreFile: resolve("test/fixtures/dumps/tiles.nvcudmp.xz"), sourceFileMap: { "/src": PROGRAMS } };
const configurations = [
  { ...launch, name: "their launch", type: "cuda-gdb", args: "one 'two words'", debuggerPath: "", onAPIError: "hide" },
  { name: "their attach", type: "cuda-gdb", request: "attach", processId: "${command:cuda.pickProcess}" },
  { ...launch, name: "their server", type: "cuda-gdbserver", sysroot: "/", autostart: { mode: "local" } },
  { ...launch, name: "their QNX", type: "cuda-qnx-gdbserver", linux: { target: { host: "127.0.0.1" } } },
  { ...launch, name: "misspelt", type: "cuda-gdb", stopOnEntry: true },
  { ...launch, name: "our dump", type: "lanewise", ...dump },
];
const files = { ".vscode/launch.json": { configurations } };

writeFiles(dirname(editor.folder), {
  "data/User/keybindings.json": [{ key: "ctrl+alt+f8", command: "cuda.changeDebugFocus" }],
});

const notifications = (ui: Workbench) => ui.page.locator(".notification-list-item-message");

inProject("without-nsight", files, (test) => {
  test("launch.json knows NVIDIA's types and their attributes", async (ui) => {
    await ui.open(".vscode/launch.json");
    await ui.command("Problems: Focus on Problems View");
    const problems = ui.page.locator(".markers-panel .marker-message-line");
    await shows(problems, /stopOnEntry/);
    assert.equal(await problems.count(), 1);
  });

  test("a cuda-gdb configuration runs unchanged, with the views of Lanewise", async (ui) => {
    await ui.start("their launch");
    await ui.showRunView();
    await shows(ui.variables, /^argc = 3$/);
    await shows(ui.focusItem, /No kernel/);
    await ui.stop();
  });

  test("the server types reach the adapter as such, and the sanitizer refuses them", async (ui) => {
    await ui.start("their server");
    await shows(ui.variables, /^argc = 1$/);
    await ui.stop();
    await ui.start("their QNX");
    await shows(ui.page.locator(".monaco-dialog-box"), /cuda-qnx-gdb was not found/);
    await ui.cancelDialog();
    await ui.command("Lanewise: Run and Capture a Dump on Crash");
    await ui.answer("Run and Capture", "their QNX");
    await shows(notifications(ui), /"their QNX" runs on another machine/);
  });

  test("cuda.pickProcess picks the process to attach to", async (ui) => {
    const child = spawn(program, ["spin"], { env: { PMI_RANK: "71" } });
    try {
      await ui.start("their attach");
      await shows(ui.quickRows, /\(rank 71\)/);
      await ui.answer("Attach to a Process", "host (rank 71)");
      await shows(ui.focusItem, /Running/);
      await eventually(() => assert.notEqual(statusOf(child.pid, "TracerPid"), "0"));
      await ui.stop();
    } finally {
      child.kill("SIGKILL");
    }
  });

  test("a key bound to cuda.changeDebugFocus changes the focus", async (ui) => {
    await ui.openDump("our dump");
    await ui.page.keyboard.press("Control+Alt+F8");
    await ui.answer("block", "thread (1) block (2)");
    await shows(ui.variables, /^v = 1056$/);
    await ui.stop();
  });
});

inProject(
  "with-nsight",
  files,
  (test) => {
    test("beside NVIDIA's extension, the type lanewise works and NVIDIA's names stay its own", async (ui) => {
      await ui.openDump("our dump");
      await ui.page.keyboard.press("Control+Alt+F8");
      await shows(notifications(ui), /The stand-in changed focus/);
      await ui.stop();
      await ui.start("their attach");
      await shows(notifications(ui), /The stand-in got cuda-gdb 42:picked/);
      assert.doesNotMatch((await textsOf(notifications(ui))).join(), /fail|already|error/i);
    });
  },
  "test/fixtures/nsight",
);
