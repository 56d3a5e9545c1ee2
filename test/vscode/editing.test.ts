import assert from "node:assert/strict";
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../support/projects";
import { inProject } from "./support/project";
import { eventually, shows, textsOf } from "./support/workbench";

const PARSING_MS = 60_000;
const problemsOf = (ui) => ui.page.locator(".markers-panel .marker-message-line");
const hasProblems = (ui, ...patterns) =>
  eventually(async () => {
    const problems = await textsOf(problemsOf(ui));
    assert.equal(problems.length, patterns.length, problems.join("\n"));
    patterns.forEach((pattern, index) => assert.match(problems[index], pattern));
  }, PARSING_MS);

const showsStatus = (ui, pattern) =>
  eventually(async () => {
    await ui.page.locator('[id="status.languageStatus"]').click();
    assert.match((await textsOf(ui.page.locator(".hover-language-status"))).join(), pattern);
  });

async function review(ui) {
  const link = ui.page.locator(".hover-language-status").getByText("Review", { exact: true });
  const [box, hover] = [await link.boundingBox(), await ui.page.locator(".workbench-hover").boundingBox()];
  assert.ok(box.x + box.width <= hover.x + hover.width, "the link is in sight");
  await link.click();
}

const FILES = {
  "libraries.cu": `${readFileSync("test/fixtures/editing/libraries.cu", "utf8")}int wrong = undeclared;\n`,
  "sized.cuh": "#pragma once\n__device__ inline int size() { return SIZE + threadIdx.x; }\n",
};

inProject("editing", FILES, (projectTest) => {
  projectTest("clangd finds the true error, and none in thrust or cooperative groups", async (ui) => {
    await ui.open("libraries.cu");
    await ui.command("View: Focus Problems");
    await hasProblems(ui, /undeclared identifier 'undeclared'/);
  });

  projectTest("hover, definition and completion work", async (ui) => {
    const call = ui.page.locator(".editor-instance .view-line").getByText("halved").last();
    await call.click();
    await ui.command("Show or Focus Hover");
    await shows(ui.page.locator(".monaco-hover"), /function halved/);
    await ui.command("Go to Definition");
    await shows(ui.page.locator('[id="status.editor.selection"]'), /Ln 11,/);
    await ui.open("libraries.cu", 17);
    await ui.page.keyboard.type("warp.shfl_d", { delay: 50 });
    await ui.suggests("shfl_down");
    await ui.command("View: Revert and Close Editor");
    assert.deepEqual(readdirSync(ui.folder), Object.keys(FILES));
  });

  projectTest("a compile_commands.json that appears is used, for headers too", async (ui) => {
    await ui.open("sized.cuh");
    await hasProblems(ui, /undeclared identifier 'SIZE'/);
    const command = "nvcc -gencode arch=compute_90,code=sm_90 -DSIZE=other -c ../k.cu";
    writeFiles(ui.folder, { "build/compile_commands.json": [{ directory: ".", file: "../k.cu", command }] });
    await hasProblems(ui, /undeclared identifier 'other'/);
  });

  projectTest("it stands back for the C/C++ extension, and a missing clangd is only a status", async (ui) => {
    writeFiles(ui.folder, { ".vscode/settings.json": { "C_Cpp.intelliSenseEngine": "default" } });
    await hasProblems(ui);
    writeFiles(ui.folder, { ".vscode/settings.json": { "lanewise.clangd.path": "no-such-clangd" } });
    await showsStatus(ui, /clangd could not start/);
    assert.equal(await ui.page.locator(".notification-toast").count(), 0);
    await review(ui);
    await shows(ui.page.locator(".notification-toast"), /no-such-clangd was not found.*Install clangd 19/);
    await ui.command("Notifications: Clear All Notifications");
  });

  projectTest("a clangd or toolkit that the folder chooses runs only once the user allows it", async (ui) => {
    const hasRun = (tool) => existsSync(join(ui.folder, `${tool}.ran`));
    const wrapperOf = (tool) => `#!/bin/sh\ntouch ${ui.folder}/${tool}.ran\nexec ${tool} "$@"\n`;
    for (const tool of ["clangd", "nvcc"]) {
      chmodSync(join(writeFiles(ui.folder, { [`own/bin/${tool}`]: wrapperOf(tool) }), "own/bin", tool), 0o755);
    }
    const settings = { "lanewise.clangd.path": join(ui.folder, "own/bin/clangd"), "lanewise.toolkit": "own" };
    writeFiles(ui.folder, { ".vscode/settings.json": settings });
    const dialog = ui.page.locator(".monaco-dialog-box");
    for (const answer of ["Cancel", "Allow"]) {
      await showsStatus(ui, /chooses its own tools/);
      await review(ui);
      await shows(dialog, /settings choose \S+own\/bin\/clangd and \S+own\/bin\/nvcc/);
      assert.deepEqual([hasRun("clangd"), hasRun("nvcc")], [false, false]);
      await dialog.getByRole("button", { name: answer }).click();
    }
    await hasProblems(ui, /undeclared identifier 'other'/);
    assert.deepEqual([hasRun("clangd"), hasRun("nvcc")], [true, true]);
  });
});
