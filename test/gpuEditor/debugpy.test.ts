// Real debugpy and Lanewise on one process, whose kernel runs on a live GPU.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { compile, lineOf, PROGRAMS } from "../support/programs";
import { realPython } from "../support/python";
import { inProject } from "../vscode/support/project";
import { editor } from "../vscode/support/suite";
import { eventually, shows } from "../vscode/support/workbench";

const ATTACH_MS = 90_000;
const python = realPython();
assert.equal(spawnSync(python, ["-c", "import debugpy"]).status, 0, `Install debugpy for ${python}.`);

const kernel = join(PROGRAMS, "jobs/lib.cu");
const library = compile(kernel, ["-shared", "-Xcompiler", "-fPIC"]);
const SCRIPT = ["import ctypes, sys", "step = 1", "status = ctypes.CDLL(sys.argv[1]).run_fill(step)", "print(status)"];
const script = { type: "debugpy", request: "launch", python, program: "${workspaceFolder}/fill.py", args: [library] };

const processId = "${command:lanewise.debugpyProcess}";

const files = {
  "fill.py": SCRIPT.join("\n"),
  ".vscode/settings.json": { "lanewise.clangd.mode": "off", "lanewise.showKernelCodeLens": false },
  ".vscode/launch.json": {
    configurations: [
      { name: "script", ...script },
      { name: "beside", type: "lanewise", request: "attach", processId, logFile: editor.logFile },
    ],
    compounds: [{ name: "together", configurations: ["script", "beside"], stopAll: true }],
  },
};

inProject("debugpy", files, (test) => {
  test("the script stops before its launch, the kernel at its store, and the script again after it", async (ui) => {
    const toggleKernelBreakpoint = async () => {
      await ui.open(kernel, lineOf(kernel, "store"));
      await ui.page.keyboard.press("F9");
    };
    const sessions = ui.page.locator(".debug-call-stack .session");
    await toggleKernelBreakpoint();
    await ui.open("fill.py", 3);
    for (const line of [3, 4]) await ui.clickGutter(line);
    await ui.start("together");
    await ui.showRunView();
    await shows(ui.variables, /^step = 1$/);
    await shows(sessions, /beside/);
    await ui.selectSession("beside");
    await eventually(() => shows(ui.focusItem, /Running/), ATTACH_MS);

    await ui.selectSession("script");
    await ui.command("Debug: Continue");
    await eventually(() => shows(sessions, /beside.*(PAUSED|Paused)/), ATTACH_MS);
    await ui.selectSession("beside");
    await shows(ui.variables, /^stride = 1$/);
    await ui.focus("block 1 thread 6");
    await shows(ui.variables, /^i = 70$/);

    await toggleKernelBreakpoint();
    await ui.command("Debug: Continue");
    await shows(sessions, /beside.*(RUNNING|Running)/);
    await ui.selectSession("script");
    await shows(ui.variables, /^status = 0$/);
  });
});
