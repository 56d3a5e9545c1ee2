import assert from "node:assert/strict";
import { chmodSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { compile, PROGRAMS } from "../support/programs";
import { pythonLine, SCRIPT } from "../support/python";
import { inProject } from "./support/project";
import { editor } from "./support/suite";
import { eventually, shows } from "./support/workbench";

const script = join(dirname(editor.folder), "python/kernels.py");
const library = compile("kernels.cpp", ["-shared", "-fPIC", `-DSCRIPT="${script}"`]);
const python = process.env.LANEWISE_TEST_DEBUGPY;
const plain = { type: "lanewise", request: "launch", program: compile("host.cpp"), stopAtEntry: true };

const files = {
  "kernels.py": readFileSync(SCRIPT),
  "bounds.cuf": readFileSync(join(PROGRAMS, "bounds.f90")),
  // cuda-gdb under a name and with an answer that make it a debugger without CUDA.
  "plain-debugger": `#!/bin/sh\nsed -u s/cuda-info-kernels/none/ | cuda-gdb "$@"\n`,
  ".vscode/settings.json": { "lanewise.clangd.mode": "off" },
  ".vscode/launch.json": {
    configurations: [
      { name: "script", type: "debugpy", request: "launch", python, program: script, args: [library] },
      { name: "beside", type: "lanewise", request: "attach", processId: "${command:lanewise.debugpyProcess}" },
      { name: "no CUDA", ...plain, debuggerPath: "./plain-debugger", console: "internalConsole" },
    ],
    compounds: [{ name: "together", configurations: ["script", "beside"], stopAll: true }],
  },
};

inProject("python", files, (test) => {
  test("beside debugpy, each debugger stops at its own breakpoint in one .py file", async (ui) => {
    await ui.open("kernels.py", pythonLine("second"));
    for (const tag of ["second", "ordinary"]) await ui.clickGutter(pythonLine(tag));
    await ui.start("together");
    await ui.showRunView();
    await shows(ui.variables, /^ORDINARY = 1$/);
    const sessions = ui.page.locator(".debug-call-stack .session");
    await shows(sessions, /beside/);
    await ui.selectSession("beside");
    await shows(ui.focusItem, /Running/);
    await eventually(async () =>
      assert.equal(await ui.page.locator(".codicon-debug-breakpoint-unverified").count(), 0),
    );
    await ui.selectSession("script");
    await ui.clickGutter(pythonLine("ordinary"));
    await ui.command("Debug: Continue");
    // The process may stop before debugpy has told the editor that it runs.
    await shows(sessions, /beside.*(PAUSED|Paused)/);
    await ui.selectSession("beside");
    await shows(ui.variables, /^result = 1$/);
    await shows(ui.focusItem, /No kernel/);
  });

  test("a source that is deleted meanwhile is still shown", async (ui) => {
    await ui.closeEditors();
    rmSync(script);
    await ui.command("Debug: Step Over");
    await shows(ui.page.locator(".editor-instance .view-line"), /return value - 1/);
    await ui.page.locator(".codicon-debug-stackframe").first().waitFor();
    await ui.stop();
    await ui.command("Remove All Breakpoints");
  });

  test("the gutter takes a breakpoint in Fortran, and a debugger without CUDA gets no CUDA views", async (ui) => {
    await ui.open("bounds.cuf", 23);
    await ui.clickGutter(23);
    await shows(ui.rows("Breakpoints"), /bounds\.cuf.*23/);
    chmodSync(join(ui.folder, "plain-debugger"), 0o755);
    await ui.start("no CUDA");
    await shows(ui.variables, /^argc = 1$/);
    const views = [
      ui.focusItem,
      ui.pane("GPU"),
      ui.pane("Where Is Everyone"),
      ui.page.getByRole("tab", { name: "Lane Watch" }),
    ];
    for (const view of views) assert.equal(await view.isVisible(), false);
    await ui.command("Debug: Stop");
    await ui.variables.first().waitFor({ state: "hidden" });
  });
});
