// What launch.json and the settings choose, also for what starts without them.
import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { compile, lineOf } from "../support/programs";
import { writeFiles } from "../support/projects";
import { realPython } from "../support/python";
import { DRIVER, DRIVER_SOURCES, driverEnvironment } from "../support/standInDriver";
import { inProject } from "./support/project";
import { eventually, shows } from "./support/workbench";

const attached = compile("host.cpp");
const launch = { type: "lanewise", request: "launch" };
const launchFile = (...configurations) => ({ ".vscode/launch.json": { configurations } });
const settings = (more = {}) => ({ ".vscode/settings.json": { "lanewise.clangd.mode": "off", ...more } });
const leavingMark = '#!/bin/sh\ntouch "$0.ran"\nexec cuda-gdb "$@"\n';

const files = {
  "tiles.cu": readFileSync("examples/tiles.cu"),
  "tiles.nvcudmp.xz": readFileSync("examples/tiles.nvcudmp.xz"),
  "crash.cu": "int main() { return *(volatile int*)8; }",
  "own/cuda-gdb": leavingMark,
  "kit/bin/cuda-gdb": leavingMark,
  "kit/bin/nvcc": '#!/bin/sh\nPATH=${PATH#*kit/bin:} exec nvcc "$@"\n',
  ...settings(),
  ...launchFile({
    ...{ type: "lanewise", request: "attach", name: "attach", program: attached },
    ...{ processId: "${command:lanewise.pickProcess}", debuggerPath: "${workspaceFolder}/own/cuda-gdb" },
  }),
};

/** VS Code reads changed settings a moment later, so it may take another click. */
async function clickRuns(ui, path: string) {
  const mark = join(ui.folder, `${path}.ran`);
  rmSync(mark, { force: true });
  await eventually(async () => {
    await ui.quickAccess(join(ui.folder, "tiles.nvcudmp.xz"), "tiles.nvcudmp.xz");
    await shows(ui.focusItem, /block/);
    await ui.stop();
    assert.ok(existsSync(mark), `${path} did not run`);
  }, 60_000);
}

inProject("configured", files, (projectTest) => {
  projectTest("the doctor and a dump take the program and debugger of an attach configuration", async (ui) => {
    for (const path of ["own/cuda-gdb", "kit/bin/cuda-gdb", "kit/bin/nvcc"]) chmodSync(join(ui.folder, path), 0o755);
    await ui.command("Lanewise: Run Doctor");
    const report = (await ui.webview("table.findings")).locator("body");
    await shows(report, new RegExp(attached));
    await shows(report, /own\/cuda-gdb/);
    await ui.closeEditors();
    await clickRuns(ui, "own/cuda-gdb");
  });

  projectTest("without one, a dump takes the debugger of the chosen toolkit", async (ui) => {
    const args = [join(DRIVER_SOURCES, "job.py"), "ranks"];
    const env = { ...driverEnvironment(), IS_QUIET: "1", PYTHONDONTWRITEBYTECODE: "1" };
    writeFiles(ui.folder, {
      ...settings({ "lanewise.toolkit": join(ui.folder, "kit") }),
      ...launchFile(
        { ...launch, name: "this file", program: "${file}" },
        { ...launch, name: "job", program: realPython(), args, env, childProcesses: [1] },
      ),
    });
    await clickRuns(ui, "kit/bin/cuda-gdb");
  });

  projectTest(
    "a configuration of the open file builds it, and a crash without debugging is in its terminal",
    async (ui) => {
      await ui.open("crash.cu");
      await ui.page.keyboard.press("Control+F5");
      const terminal = ui.page.locator(".terminal-wrapper.active .xterm-rows");
      await eventually(() => shows(terminal, /SIGSEGV.*Start with debugging/), 60_000);
    },
  );

  projectTest("a rank gets a session of its own, with the breakpoints set before its first launch", async (ui) => {
    await ui.open(DRIVER, lineOf(DRIVER, "kernel"));
    await ui.page.keyboard.press("F9");
    await ui.start("job");
    await ui.showRunView();
    await ui.showOnly("Variables", "Call Stack");
    await shows(ui.callStack, /Rank 1 \(process \d+\)/);
    await shows(ui.variables, /^blocks = 2$/);
    await ui.command("Remove All Breakpoints");
    await ui.command("Debug: Continue");
    await shows(ui.page.locator(".terminal-wrapper.active .xterm-rows"), /ended with \[0, 0\]/);
  });
});
