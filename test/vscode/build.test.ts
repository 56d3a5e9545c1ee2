import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { lineOf } from "../support/programs";
import { writeFiles } from "../support/projects";
import { inProject } from "./support/project";
import { eventually, shows, textsOf } from "./support/workbench";

const ramp = readFileSync("test/fixtures/programs/ramp.cu", "utf8");
const terminalOf = (ui) => ui.page.locator(".terminal-wrapper.active .xterm-rows");
const besideOf = (ui) => ui.page.locator(".editor-group-container").nth(1);
const BUILD_MS = 60_000;
const stopsWith = (ui, variable) => eventually(() => shows(ui.variables, variable), BUILD_MS);
const tasksFile = (...tasks) => ({
  ".vscode/tasks.json": { version: "2.0.0", tasks: tasks.map((task) => ({ type: "nvcc", ...task })) },
});

const APP = {
  label: "app",
  sources: ["src/*.c*"],
  output: "${workspaceFolder}/app",
  optimization: "O2",
};
const SOURCES = {
  "src/main.cu": "int answer();\nint main() {\n    int got = answer();\n    return got;\n}\n",
  "src/answer.cpp": "int answer() { return ANSWER; }",
  "bad.cu": "__global__ void k(int* p) {\n  int idle;\n  __shared__ int s[99999]; s[p[0]] = 1; p[1] = s[p[2]];\n}",
  ".vscode/settings.json": { "lanewise.clangd.mode": "off" },
  ...tasksFile(
    { ...APP, defines: ["ANSWER=42"] },
    { label: "bad", sources: ["bad.cu"] },
    { label: "old", sources: ["bad.cu"], emulation: true },
  ),
};

inProject("one file", { "ramp.cu": ramp }, (projectTest) => {
  projectTest("a gutter click and F5 reach a breakpoint, and leave the folder as it was", async (ui) => {
    await ui.open("ramp.cu");
    await ui.page.getByRole("button", { name: "Break on entry" }).waitFor();
    await ui.clickGutter(lineOf("ramp.cu", "alloc"));
    await ui.page.keyboard.press("F5");
    await stopsWith(ui, /^count = 10$/);
    await ui.stop();
    assert.deepEqual(readdirSync(ui.folder), ["ramp.cu"]);
  });

  projectTest("the CodeLens sets and removes a breakpoint on the kernel's entry", async (ui) => {
    await ui.page.getByRole("button", { name: "Break on entry" }).click();
    await shows(ui.rows("Breakpoints"), /ramp\.cu 4$/);
    await ui.page.getByRole("button", { name: "Remove entry breakpoint" }).click();
    await eventually(async () => assert.doesNotMatch((await textsOf(ui.rows("Breakpoints"))).join(), /ramp\.cu 4/));
  });

  projectTest("the title's button debugs, and Run passes the breakpoint by", async (ui) => {
    await ui.page.locator(".editor-actions").getByRole("button", { name: "Debug CUDA File" }).click();
    await stopsWith(ui, /^count = 10$/);
    await ui.stop();
    await ui.command("Lanewise: Run CUDA File");
    await shows(terminalOf(ui), /last = \d+/);
    await ui.command("Remove All Breakpoints");
  });

  projectTest("PTX and SASS open beside the source, and follow its saves", async (ui) => {
    await ui.command("Lanewise: Show SASS");
    await shows(besideOf(ui), /ramp\.cu\.cusass[^]*\.text\._Z4rampPii/);
    await ui.command("Lanewise: Show PTX");
    await shows(besideOf(ui), /\.entry _Z4rampPii/);
    await ui.page.locator(".editor-instance .view-line").getByText("<cstdio>").first().click();
    await ui.page.keyboard.press("ArrowDown");
    await ui.page.keyboard.insertText("#error not yet");
    await ui.page.keyboard.press("Control+s");
    await shows(besideOf(ui), /ramp\.cu did not compile[^]*#error not yet/);
  });

  projectTest("F5 in a task's source builds what that task does, for debugging", async (ui) => {
    writeFiles(ui.folder, SOURCES);
    await ui.closeEditors();
    // The task is listed once VS Code has read the new tasks.json.
    await eventually(async () => {
      await ui.page.keyboard.press("Escape");
      await ui.command("Lanewise: Show Command Line");
      await ui.quickRows.filter({ hasText: /^app/ }).waitFor({ timeout: 2000 });
    });
    await ui.open("src/main.cu", 4);
    await ui.clickGutter(4);
    await ui.page.keyboard.press("F5");
    await stopsWith(ui, /^got = 42$/);
    const terminals = ui.page.locator(".terminal-wrapper");
    const before = await terminals.count();
    const line = ui.page.locator(".debug-call-stack .line-number");
    await ui.page.keyboard.press("F10");
    await shows(line, /^5:/);
    await ui.command("Debug: Restart");
    await shows(line, /^4:/);
    await stopsWith(ui, /^got = 42$/);
    await shows(ui.page.locator(".tabs-list .monaco-list-row.selected"), /main$/);
    assert.equal(await terminals.count(), before);
    assert.equal(await ui.page.locator(".repl").isVisible(), false);
    await ui.stop();
  });

  projectTest("the command line that is shown builds the same program in a shell", async (ui) => {
    await ui.command("Lanewise: Show Command Line");
    await ui.quickRows.filter({ hasText: /^app/ }).click();
    await besideOf(ui).locator(".view-line").getByText("mkdir").click();
    await ui.page.keyboard.press("Control+a");
    await ui.page.keyboard.press("Control+c");
    const script = await ui.page.evaluate(() => navigator.clipboard.readText());
    const rebuilt = `rm -rf app app.dir\n${script}./app || echo $?`;
    assert.equal(execFileSync("sh", ["-ec", rebuilt], { cwd: ui.folder, encoding: "utf8", stdio: "pipe" }), "42\n");
    await ui.closeEditors();
  });

  projectTest("a task's messages become problems, and an obsolete property is explained", async (ui) => {
    await ui.quickAccess("task old", "old");
    await shows(terminalOf(ui), /Device emulation is obsolete/);
    await ui.quickAccess("task bad", "bad");
    await shows(terminalOf(ui), /The build failed/);
    await ui.command("View: Focus Problems");
    const problems = ui.page.locator(".markers-panel .monaco-list-row");
    await shows(problems, /variable "idle" was declared.*nvcc 177.*Ln 2/);
    await shows(problems, /uses too much shared data/);
  });

  projectTest("tasks.json completes the properties", async (ui) => {
    await ui.open(".vscode/tasks.json", 6);
    await ui.page.keyboard.press("Control+Shift+Enter");
    await ui.page.keyboard.insertText('"reloc": true,');
    for (let key = 0; key < '": true,'.length; key++) await ui.page.keyboard.press("ArrowLeft");
    await ui.suggests("relocatableDeviceCode");
    await ui.command("View: Revert and Close Editor");
  });

  projectTest("the toolkits are listed, and the chosen one is ticked", async (ui) => {
    for (const label of [/^CUDA \d/, /^Automatic/]) {
      await ui.command("Lanewise: Select CUDA Toolkit");
      await ui.quickRows.filter({ hasText: label }).first().click();
      await eventually(async () => {
        await ui.command("Lanewise: Select CUDA Toolkit");
        await ui.quickRows.filter({ hasText: label }).locator(".codicon-check").waitFor({ timeout: 3000 });
      });
    }
  });

  projectTest("F5 takes the launch target of CMake Tools in a CMake project", async (ui) => {
    writeFiles(ui.folder, {
      "CMakeLists.txt": "",
      "target.cpp": "int main() {\n  int target = 7;\n  __builtin_trap();\n}",
    });
    execFileSync("g++", ["-g", "-o", "launch-target", join(ui.folder, "target.cpp")], { cwd: ui.folder });
    await ui.open("src/main.cu");
    await ui.page.keyboard.press("F5");
    await stopsWith(ui, /^target = 7$/);
    await ui.stop();
  });

  projectTest("the walkthrough creates its example", async (ui) => {
    await ui.closeEditors();
    await ui.command("Welcome: Open Walkthrough");
    await ui.quickRows.filter({ hasText: "CUDA Debugging" }).click();
    await ui.page.locator(".getting-started-step").getByText("Stop in a kernel").click();
    await ui.webview("h1:has-text('Breakpoint, then F5')");
    await ui.page.locator(".getting-started-step").getByText("Open a CUDA file").click();
    await ui.page.getByRole("button", { name: "Create an Example" }).last().click();
    await ui.answer("Save the Example", join(ui.folder, "squares.cu"));
    await shows(besideOf(ui), /Click the gutter here/);
  });

  projectTest(
    "the walkthrough's second step is done only at a stop in a kernel, for which it has a dump",
    async (ui) => {
      const step = ui.page.locator(".getting-started-step", { hasText: "Stop in a kernel" });
      assert.equal(await step.locator(".codicon.complete").count(), 0);
      await step.getByText("Stop in a kernel").click();
      await step.getByRole("button", { name: "Open the Example Dump" }).click();
      await shows(ui.variables, /^v = /);
      await shows(ui.rows("Where Is Everyone"), /512 threads/);
      await ui.page.locator(".tab", { hasText: "Welcome" }).click();
      await step.locator(".codicon.complete").waitFor({ state: "attached" });
      await ui.stop();
    },
  );

  projectTest(
    "F5 works in a copy of the examples, and a dump whose source is missing offers to locate it",
    async (ui) => {
      await ui.closeEditors();
      for (const name of [".vscode/launch.json", "tiles.nvcudmp.xz"])
        cpSync(join("examples", name), join(ui.folder, name));
      await ui.quickAccess("debug tiles", "tiles");
      await ui.page.locator(".notifications-toasts").getByRole("button", { name: "Locate Source…" }).click();
      assert.doesNotMatch(await ui.page.locator(".part.editor").innerText(), /Create File/);
      await ui.answer("Locate tiles.cu", resolve("examples/tiles.cu"));
      await ui.page.locator(".codicon-debug-stackframe").first().waitFor();
      await shows(ui.page.locator(".editor-instance .view-line"), /return v;/);
      await ui.stop();
    },
  );
});
