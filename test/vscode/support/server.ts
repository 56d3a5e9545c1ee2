import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium, type Page } from "playwright-core";
import { removeFolder } from "../../support/programs";
import { writeFiles } from "../../support/projects";
import { fewBuiltInExtensions, LEAN_CHROMIUM, LEAN_CLANGD, LEAN_SETTINGS } from "./lean";

const DUMPS = ["tiles", "hang", "bounds", "pair", "cluster", "early"];

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.tips.enabled": false,
  "window.autoDetectColorScheme": true,
  "workbench.preferredDarkColorTheme": "Dark Modern",
  "workbench.preferredLightColorTheme": "Light Modern",
  "chat.disableAIFeatures": true,
  "editor.cursorBlinking": "solid",
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "extensions.ignoreRecommendations": true,
  // On in browsers, where it would save what a test types and means to revert.
  "files.autoSave": "off",
  // It would list every process's sockets, again and again.
  "remote.autoForwardPorts": false,
  "git.enabled": false,
  "debug.toolBarLocation": "docked",
  "debug.internalConsoleOptions": "neverOpen",
  "terminal.integrated.gpuAcceleration": "off",
};

function makeWorkspace(folder: string, logFile: string) {
  cpSync("test/fixtures/programs", folder, { recursive: true });
  cpSync("test/vscode/support/greet.cpp", join(folder, "greet.cpp"));
  cpSync("test/fixtures/programs/ramp.cu", join(folder, "header.cuh"));
  execFileSync("g++", ["-g", "-o", "greet", "greet.cpp"], { cwd: folder });
  // Both would move the text while other tests click on it. Their own tests have other folders.
  writeFiles(folder, {
    ".vscode/settings.json": { "lanewise.clangd.mode": "off", "lanewise.showKernelCodeLens": false },
  });
  const dumps = DUMPS.map((name) => ({
    name,
    coreFile: resolve(`test/fixtures/dumps/${name}.nvcudmp.xz`),
    sourceFileMap: { "/src": "${workspaceFolder}" },
  }));
  const configurations = [
    ...dumps,
    { name: "greet", program: "greet" },
    { name: "misspelt", program: "greet", args: 7 },
    {
      ...{ name: "far process", request: "attach", processId: "${command:lanewise.pickProcess}", stopOnAttach: true },
      pipeTransport: { pipeProgram: "sh", pipeArgs: ["-c", "echo used >>${workspaceFolder}/pipe.log; sh"] },
    },
  ];
  writeFiles(folder, {
    ".vscode/launch.json": {
      configurations: configurations.map((each) => ({ type: "lanewise", request: "launch", logFile, ...each })),
    },
  });
}

/** One profile on disk for all windows, so that the later ones find the editor's scripts fetched and compiled. */
async function startBrowser(profile: string, viewport: { width: number; height: number }, lean: boolean) {
  const browser = await chromium.launchPersistentContext(profile, {
    executablePath: process.env.LANEWISE_TEST_CHROMIUM,
    args: [
      "--disable-gpu",
      "--disable-background-networking",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ...(lean ? LEAN_CHROMIUM : []),
    ],
    viewport,
    permissions: ["clipboard-read", "clipboard-write"],
    colorScheme: "dark",
    reducedMotion: "reduce",
    // The server would compress megabytes of scripts for loopback.
    extraHTTPHeaders: { "Accept-Encoding": "identity" },
  });
  browser.setDefaultTimeout(20_000);
  // Without a GPU, every frame of a progress bar or spinner takes the processor from the tests.
  await browser.addInitScript(() => {
    const still = new CSSStyleSheet();
    still.replaceSync("*, ::before, ::after { animation: none !important }");
    document.adoptedStyleSheets.push(still);
  });
  return browser;
}

/** Another window of the same editor, on a folder that is not empty. `extension` is enabled in this window alone. */
export async function openWindow(first: Page, folder: string, extension?: string) {
  const page = await first.context().newPage();
  const url = new URL(`?folder=${encodeURIComponent(folder)}`, first.url());
  const location = extension && `vscode-remote://${url.host}${resolve(extension)}`;
  if (location) url.searchParams.set("payload", JSON.stringify([["extensionDevelopmentPath", location]]));
  await page.goto(url.href, { timeout: 90_000 });
  await page.locator(".explorer-folders-view .monaco-list-row").first().waitFor({ timeout: 90_000 });
  return page;
}

/** Real VS Code with the packaged extension on a clean profile, in a browser that reaches only loopback. */
export async function startEditor({ viewport = { width: 1500, height: 950 }, lean = false } = {}) {
  const root = mkdtempSync(join(tmpdir(), "lanewise-vscode-"));
  const [folder, logFile] = [join(root, "kernels"), join(root, "trace.log")];
  makeWorkspace(folder, logFile);
  writeFileSync(logFile, "");
  writeFiles(root, { "data/User/settings.json": { ...SETTINGS, ...(lean && LEAN_SETTINGS) } });
  if (lean) writeFiles(root, { "clangd/config.yaml": LEAN_CLANGD });
  cpSync("test/fixtures/extensions", join(root, "extensions"), { recursive: true });

  const [node, entry] = JSON.parse(process.env.LANEWISE_TEST_CODE_SERVER!);
  const env: NodeJS.ProcessEnv = {
    ...process.env,
    XDG_CONFIG_HOME: root,
    XDG_DATA_HOME: root,
    EXTENSIONS_GALLERY: "{}",
  };
  for (const name of ["VSCODE_IPC_HOOK_CLI", "PORT", "CODE_SERVER_HOST"]) delete env[name];
  env.VSCODE_CLI = "1"; // Keeps our PATH, in place of a login shell's.
  const profile = [entry, "--user-data-dir", join(root, "data"), "--extensions-dir", join(root, "extensions")];
  if (lean) profile.push(...fewBuiltInExtensions(entry, join(root, "built-in")));
  execFileSync(node, [...profile, "--install-extension", resolve("lanewise.vsix")], { env });
  const disabled = ["telemetry", "update-check", "workspace-trust", "proxy"].map((name) => `--disable-${name}`);
  const server = spawn(node, [...profile, "--bind-addr", "127.0.0.1:0", "--auth", "none", ...disabled], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exited = once(server, "exit");
  const killServer = () => server.exitCode ?? server.signalCode ?? process.kill(-server.pid!, "SIGKILL");
  process.once("exit", killServer);
  const url = await new Promise<string>((found, reject) => {
    createInterface(server.stdout).on("line", (line) => {
      const match = /HTTP server listening on (\S+)/.exec(line);
      if (match) found(match[1]!);
    });
    void exited.then(() => reject(new Error("code-server ended before it listened.")));
  });

  const browser = await startBrowser(join(root, "browser"), viewport, lean);
  const page = browser.pages()[0]!;
  await page.goto(`${url}?folder=${encodeURIComponent(folder)}`);
  await page.locator(".explorer-folders-view .monaco-list-row").first().waitFor({ timeout: 90_000 });
  await page.locator(".activitybar .codicon-run-view-icon").click();
  await page.locator(".start-debug-action-item").waitFor({ timeout: 60_000 });

  async function close() {
    await browser.close();
    killServer();
    await exited;
    await removeFolder(root);
  }
  return { page, folder, logFile, close };
}
