import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { isAlive } from "../support/programs";
import { editorTest } from "./support/suite";
import { eventually, shows, type Workbench } from "./support/workbench";

const REPORTS = resolve("test/fixtures/sanitizer");
const dump = (name) => resolve(`test/fixtures/dumps/${name}.nvcudmp.xz`);

const problems = (ui) => ui.page.locator(".markers-panel .monaco-list-row");
const notices = (ui) => ui.page.locator(".notification-list-item-message");
const terminal = (ui) => ui.page.locator(".xterm-rows");
const press = (ui, name) => ui.page.locator(".notifications-toasts").getByRole("button", { name }).click();

async function choose(ui: Workbench, title: string, label: string) {
  await shows(ui.page.locator(".quick-input-title"), new RegExp(title));
  await ui.quickRows.filter({ hasText: label }).first().click();
}

/** There is no GPU, so a shell plays the program and a script replays compute-sanitizer's real report. */
const standIn = (name, script, more = {}) => ({
  ...{ type: "lanewise", request: "launch", name, program: "/bin/sh", args: ["-c", script] },
  environment: [{ name: "PATH", value: `${REPORTS}:\${env:PATH}` }],
  env: { REPLAY: join(REPORTS, "bounds.xml") },
  sourceFileMap: { "/src": "${workspaceFolder}" },
  ...more,
});

const CONFIGURATIONS = [
  standIn("interactive", 'cat crash/built; echo "in ${workspaceFolderBasename}"; read name; echo "Hello, $name"', {
    preLaunchTask: "prepare",
    logFile: "crash/trace.log",
  }),
  standIn("stuck", "echo pid $$; sleep 60"),
  standIn("crashes", `xz -dc ${dump("bounds")} > "$(echo "$CUDA_COREDUMP_FILE" | sed s/%p/7/)"`, {
    cwd: "${workspaceFolder}/crash",
  }),
];

const FAILED_ASSERT = standIn("failed assert", "read never", {
  coreFile: dump("assert"),
  logFile: "crash/trace.log",
});

const TASKS = [{ label: "prepare", type: "shell", command: "echo built first > crash/built" }];

const BRIEFLY = { timeout: 3000 };

/** Adds a folder, configurations and tasks to the shared workspace for one test. */
function faultTest(name: string, body: (ui: Workbench, crash: string) => Promise<void>) {
  editorTest(name, async (ui) => {
    const [crash, launchFile, tasksFile] = ["crash", ".vscode/launch.json", ".vscode/tasks.json"].map((path) =>
      join(ui.folder, path),
    );
    const before = [launchFile, tasksFile].map((path) => [path, existsSync(path) && readFileSync(path, "utf8")]);
    const { configurations } = JSON.parse(readFileSync(launchFile, "utf8"));
    mkdirSync(crash);
    writeFileSync(tasksFile, JSON.stringify({ version: "2.0.0", tasks: TASKS }));
    writeFileSync(
      launchFile,
      JSON.stringify({ configurations: [...configurations, ...CONFIGURATIONS, FAILED_ASSERT] }),
    );
    try {
      await ui.command("Notifications: Clear All Notifications");
      await body(ui, crash);
    } finally {
      rmSync(tasksFile);
      for (const [path, text] of before) if (text) writeFileSync(path, text);
      rmSync(crash, { recursive: true });
    }
  });
}

/** VS Code reads a changed launch.json a moment later. */
async function runOn(ui: Workbench, command: string, configuration: string, tool?: string) {
  await eventually(async () => {
    await ui.command(`Lanewise: ${command}`);
    if (tool) await choose(ui, "Run compute-sanitizer", tool);
    await ui.quickRows.filter({ hasText: configuration }).click({ timeout: 1500 });
  });
}

function runsTo(crash: string, line: number) {
  const inserted = new RegExp(`-break-insert.*faults\\.cu.*\\b${line}\\b`);
  return eventually(() => assert.ok(inserted.test(readFileSync(join(crash, "trace.log"), "utf8")), "no runTo"));
}

async function openReport(ui: Workbench, path: string) {
  await ui.command("Lanewise: Open compute-sanitizer Report");
  await shows(ui.quickRows, /^\.\.$/);
  await ui.answer("Open compute-sanitizer", path);
}

faultTest("a saved report fills Problems, also when it is cut short", async (ui, crash) => {
  await openReport(ui, join(REPORTS, "race.xml"));
  await shows(problems(ui), /Race condition: write at faults.cu:40 and read at faults.cu:41/);
  await problems(ui).filter({ hasText: "Read in race" }).first().click();
  await shows(ui.page.locator(".editor-instance .active-line-number"), /^41$/);
  await shows(problems(ui), /Race condition.*Ln 41/);

  writeFileSync(join(crash, "cut.xml"), readFileSync(join(REPORTS, "bounds.xml"), "utf8").slice(0, -300));
  await openReport(ui, join(crash, "cut.xml"));
  await shows(notices(ui), /cut.xml: 1 finding. The report is cut short/);
  await shows(problems(ui), /Launched from main/);
  await ui.command("Lanewise: Clear compute-sanitizer Findings");
  await eventually(async () => assert.equal(await problems(ui).filter({ hasText: "Invalid" }).count(), 0));
});

faultTest("memcheck runs a configuration after its task, and a quick fix debugs the thread", async (ui, crash) => {
  await runOn(ui, "Run compute-sanitizer", "interactive", "memcheck");
  await shows(terminal(ui), /built first in kernels/);
  await ui.page.locator(".terminal-wrapper.active").click();
  await ui.page.keyboard.type("Grace\n");
  await shows(problems(ui), /out of bounds in store, by block \(1,0,0\) thread \(37,0,0\).*memcheck.*Ln 7/);
  await shows(problems(ui), /Device caller bounds/);

  await ui.open("faults.cu", 7);
  await ui.command("Quick Fix...");
  await ui.page.locator(".action-widget").getByText("Debug this thread: block (1,0,0) thread (37,0,0)").waitFor();
  await ui.page.keyboard.press("Enter");
  await runsTo(crash, 7);
  await shows(ui.focusItem, /Running/);
  await ui.command("Lanewise: Clear compute-sanitizer Findings");
});

faultTest("Cancel ends a stuck program and keeps the findings", async (ui) => {
  await runOn(ui, "Run compute-sanitizer", "stuck", "memcheck");
  await shows(terminal(ui), /pid \d+/);
  const [, pid] = /pid (\d+)/.exec(await terminal(ui).last().innerText());
  await press(ui, "Cancel");
  await shows(notices(ui), /memcheck on stuck: 1 finding. The run was cancelled/);
  assert.equal(isAlive(pid), false);
  await ui.command("Lanewise: Clear compute-sanitizer Findings");
});

faultTest("a captured dump opens, and Find the Exact Thread leads to the thread", async (ui) => {
  await runOn(ui, "Run and Capture a Dump on Crash", "crashes");
  await shows(notices(ui), /crashes faulted on the GPU and left sh-\d+-\d+\.7\.nvcudmp/);
  await press(ui, "Open Dump");
  await shows(notices(ui), /Warp Illegal Address at faults.cu:7/);
  await press(ui, "Find the Exact Thread");
  await shows(notices(ui), /^faults.cu:7: Invalid .* by block \(1,0,0\) thread \(37,0,0\)/);
  await shows(ui.page.locator(".editor-instance .active-line-number"), /^7$/);
  await ui.command("Lanewise: Clear compute-sanitizer Findings");
});

faultTest("a failed assert offers to run again to its thread", async (ui, crash) => {
  await ui.start("failed assert");
  await shows(notices(ui), /at faults.cu:25, in block \(1,0,0\) thread \(6,0,0\)/);
  await press(ui, "Debug This Thread");
  await shows(ui.focusItem, /Running/);
  await runsTo(crash, 25);
});

faultTest("dumps open from the Explorer, ask for an ambiguous source, and lead to a straggler", async (ui, crash) => {
  const explorer = async (name) => {
    const row = (text) => ui.page.locator(".explorer-folders-view .monaco-list-row").filter({ hasText: text }).first();
    // The GPU view, which may still be opening its rows down to the focus, can bring its side bar back.
    await eventually(async () => {
      if (!(await row("").isVisible())) await ui.page.locator(".activitybar .codicon-explorer-view-icon").click();
      await ui.command("Refresh Explorer");
      const folder = row(/^crash$/);
      if ((await folder.getAttribute("aria-expanded", BRIEFLY)) !== "true") await folder.click(BRIEFLY);
      await row(name).hover(BRIEFLY);
    });
    return row(name);
  };
  cpSync(dump("hang"), join(crash, "${env:HOME} hang.nvcudmp.xz"));
  cpSync(dump("assert"), join(crash, "assert.nvcudmp.xz"));
  await (await explorer("hang.nvcudmp")).click();
  await shows(notices(ui), /126 threads wait at the barrier at faults.cu:34 for 2 threads at faults.cu:32/);
  await press(ui, "Focus a Straggler");
  await shows(ui.focusItem, /thread \(33,0,0\)/);
  await ui.command("Lanewise: Focus a Straggler");
  await choose(ui, "Focus a Straggler", "block (1,0,0) thread (33,0,0)");
  await shows(ui.focusItem, /block \(1,0,0\) thread \(33,0,0\)/);
  assert.equal(await ui.page.locator(".tab").filter({ hasText: "nvcudmp" }).count(), 0);

  // A new crash at the same path takes the old one's place, also with its source closed, and stays at another click.
  cpSync(dump("bounds"), join(crash, "${env:HOME} hang.nvcudmp.xz"));
  await ui.closeEditors();
  for (let click = 0; click < 2; click++) {
    await (await explorer("hang.nvcudmp")).click();
    await ui.page.locator(".sidebar .debug-viewlet").waitFor();
    await shows(ui.page.locator(".exception-widget"), /Warp Illegal Address/);
  }
  await ui.stop();

  // Without a rule in launch.json for /src.
  const launchFile = join(ui.folder, ".vscode/launch.json");
  writeFileSync(
    launchFile,
    readFileSync(launchFile, "utf8").replaceAll('"/src"', '"/unused"').replace('"greet"', '"ready"'),
  );
  await eventually(async () => {
    await ui.command("Debug: Select and Start Debugging");
    await ui.quickRows
      .filter({ hasText: "ready" })
      .waitFor({ timeout: 1500 })
      .finally(() => ui.page.keyboard.press("Escape"));
  });
  writeFileSync(join(crash, "faults.cu"), `${readFileSync(join(ui.folder, "faults.cu"), "utf8")}// Edited.\n`);
  await ui.contextMenu(await explorer("assert.nvcudmp"), "Open GPU Dump");
  await shows(ui.page.locator(".quick-input-title"), /Which file is \/src\/faults.cu/);
  await shows(ui.page.locator(".exception-widget"), /Warp Assert/);
  // The box takes the keyboard, and the picker gets it back.
  await eventually(() => ui.assertKeyboardIn(ui.page.locator(".quick-input-widget")), 5000);
  await ui.answer("Which file", "crash/");
  await shows(notices(ui), /crash\/faults.cu is not the version that was compiled/);
  await shows(ui.page.locator(".editor-group-container .breadcrumbs-control"), /^crash faults\.cu/);
  await shows(ui.page.locator(".editor-instance .active-line-number"), /^25$/);
  await ui.stop();

  await ui.closeEditors();
  await ui.contextMenu(await explorer("assert.nvcudmp"), "Open GPU Dump");
  await shows(ui.page.locator(".editor-group-container .breadcrumbs-control"), /^crash faults\.cu/);
  // An exception box that comes late closes the picker.
  await eventually(async () => {
    await ui.command("Lanewise: Locate Source");
    await ui.quickRows.filter({ hasText: "Forget" }).click(BRIEFLY);
  });
});
