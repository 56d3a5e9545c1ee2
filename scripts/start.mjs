// Opens examples/ in an editor that has the extension, in a profile of its own.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { findAll, installPackages, packageExtension, putOnPath, run } from "./lib/project.mjs";
import { codeServerCommand, findNvcc, hasGpu, provideCudaGdb } from "./lib/tools.mjs";

const PROFILE = resolve(".cache/profile");
const PROFILE_OPTIONS = ["--user-data-dir", join(PROFILE, "data"), "--extensions-dir", join(PROFILE, "extensions")];
const INSTALL = [...PROFILE_OPTIONS, "--install-extension", resolve("lanewise.vsix"), "--force"];
const OPEN = [...PROFILE_OPTIONS, "--disable-workspace-trust", "--disable-telemetry"];
const EXAMPLES = resolve("examples");
const FIRST_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "git.openRepositoryInParentFolders": "never",
};
const hasDisplay = Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);

function hintForExample() {
  const nvcc = findNvcc();
  if (nvcc && hasGpu()) {
    putOnPath(dirname(nvcc));
    return "Click the gutter inside the kernel of tiles.cu and press F5 to debug it on the GPU.";
  }
  return `There is no ${nvcc ? "GPU" : "nvcc"} here, so F5 opens a GPU dump of tiles.cu.`;
}

function prepareProfile() {
  const settings = join(PROFILE, "data/User/settings.json");
  mkdirSync(dirname(settings), { recursive: true });
  if (existsSync(settings)) return;
  writeFileSync(settings, JSON.stringify(FIRST_SETTINGS, null, 2));
}

function openDesktop(code, hint) {
  const asRoot = process.getuid() === 0 ? ["--no-sandbox"] : [];
  run(code, [...asRoot, ...INSTALL]);
  run(code, [...asRoot, ...OPEN, EXAMPLES, join(EXAMPLES, "tiles.cu")]);
  console.log(`\n${hint}`);
}

function serve(hint) {
  const [node, entry] = codeServerCommand();
  const password = randomBytes(12).toString("hex");
  const env = { ...process.env, XDG_CONFIG_HOME: PROFILE, EXTENSIONS_GALLERY: "{}", PASSWORD: password };
  // Inside another editor's terminal, these would hand the folder to that editor or choose its port and password.
  for (const name of ["VSCODE_IPC_HOOK_CLI", "PORT", "CODE_SERVER_HOST", "HASHED_PASSWORD"]) delete env[name];
  // Without this the editor takes PATH from a login shell, and loses the cuda-gdb that was put on it.
  env.VSCODE_CLI = "1";
  run(node, [entry, ...INSTALL], { env });
  const listen = ["--bind-addr", "127.0.0.1:0", "--auth", "password", "--disable-proxy", "--disable-update-check"];
  const server = spawn(node, [entry, ...OPEN, ...listen, EXAMPLES], { env, stdio: ["ignore", "pipe", "inherit"] });
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => server.kill());
  server.on("exit", (code) => process.exit(code ?? 0));
  createInterface(server.stdout).on("line", (line) => {
    const url = /HTTP server listening on (\S+)/.exec(line)?.[1];
    if (!url) return;
    console.log(`\nOpen ${url} with the password ${password}\n${hint}\nCtrl+C stops the editor.`);
    const [opener] = hasDisplay ? findAll(["xdg-open"]) : [];
    if (opener) spawn(opener, [url], { stdio: "ignore", detached: true }).unref();
  });
}

installPackages();
packageExtension(undefined, ["--this-machine"]);
prepareProfile();
const hint = hintForExample();
provideCudaGdb();
// In a remote terminal, `code` is a relay to the user's own window, which cannot take another profile.
const desktop =
  hasDisplay && findAll(["code", "code-insiders", "codium"]).find((path) => !/remote-cli|^\/mnt\//.test(path));
if (desktop) openDesktop(desktop, hint);
else serve(hint);
