/** A Windows machine in Wine: real Node, registry and paths, with stand-ins for NVIDIA's and Microsoft's programs. */
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { after, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { serve } from "../../fixtures/windows/relay.mjs";

export const run = promisify(execFile);
export const TOOLS = JSON.parse(process.env.LANEWISE_TEST_WINE);
const FIXTURES = resolve("test/fixtures/windows");
const ROOT = mkdtempSync(join(tmpdir(), "lanewise-wine-"));
const [PREFIX, DRIVES, LAUNCHER] = ["prefix", "mnt", "launcher.exe"].map((name) => join(ROOT, name));
const TOKEN = randomUUID();

export const DRIVE_C = join(DRIVES, "c");
export const LINUX_HOME = join(ROOT, "home");
export const PROJECT = String.raw`c:\work\my project`;
const TOOLKITS = String.raw`C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA`;
const STUDIO = String.raw`C:\Program Files\Microsoft Visual Studio\2022\Community`;
const DEVENV = String.raw`${STUDIO}\Common7\IDE\devenv.exe`;
export const MSVC = String.raw`${STUDIO}\VC\Tools\MSVC\14.44.35207\bin\Hostx64\x64`;
export const NSIGHT = String.raw`C:\Program Files (x86)\NVIDIA Corporation\Nsight Visual Studio Edition 2025.3`;
export const VSWHERE = String.raw`C:\Program Files (x86)\Microsoft Visual Studio\Installer\vswhere.exe`;

/** Where a file of drive C is for Linux. */
export const onLinux = (path) => join(DRIVES, "c", path.slice(3).replaceAll("\\", "/"));
/** Wine shows all of Linux as drive Z. */
export const inWine = (path) => `Z:${resolve(path).replaceAll("/", "\\")}`;

export function put(path, contents: string | Buffer = "") {
  mkdirSync(dirname(onLinux(path)), { recursive: true });
  writeFileSync(onLinux(path), contents);
  return path;
}

/** A Windows program that prints `says`, or runs the JavaScript in `script` or in the `fixture` file. */
export function standIn(path, { says, script, fixture }: Record<string, string>) {
  put(path, readFileSync(LAUNCHER));
  if (says !== undefined) put(`${path}.txt`, says.replaceAll("\n", "\r\n"));
  else put(`${path}.mjs`, script ?? `import "file:///Z:${pathToFileURL(join(FIXTURES, fixture)).pathname}";`);
  return path;
}

/** Moves a file or folder away for one test. */
export function without(t, path) {
  const away = join(ROOT, randomUUID());
  renameSync(onLinux(path), away);
  t.after(() => renameSync(away, onLinux(path)));
}

let port;

/** The arguments for Linux's Node that run a Windows command, with its streams. */
export function intoWine(command, { env = {}, cwd = PROJECT } = {}) {
  return [join(FIXTURES, "intoWine.mjs"), port, JSON.stringify({ command, env, cwd })];
}

export const windowsNode = (script, ...args) => [inWine(TOOLS.node), inWine(script), ...args];

/** A failure is a result too. */
export function runInWine(command, options = {}) {
  return run(process.execPath, intoWine(command, options), { timeout: 90_000 }).catch((failure) => failure);
}

const dword = (name, value) => `"${name}"=${value === null ? "-" : `dword:${value.toString(16).padStart(8, "0")}`}`;

/** By default a machine with nothing wrong. `null` takes a value out of the registry. */
export async function setMachine({
  driver = "581.42",
  build = 26100,
  scheduling = 2,
  debugInterface = 1,
  delay = null,
} = {}) {
  const gpu = `0, GPU-5e1f, 12.0, Enabled, ${driver}, NVIDIA GeForce RTX 5070 Ti Laptop GPU\n`;
  standIn(String.raw`C:\windows\system32\nvidia-smi.exe`, { says: gpu });
  const lines = [
    "REGEDIT4",
    String.raw`[HKEY_LOCAL_MACHINE\SOFTWARE\Microsoft\Windows NT\CurrentVersion]`,
    `"CurrentBuildNumber"="${build}"`,
    String.raw`[HKEY_LOCAL_MACHINE\System\CurrentControlSet\Control\GraphicsDrivers]`,
    ...[dword("HwSchMode", scheduling), dword("TdrDelay", delay)],
    String.raw`[${debugInterface === null ? "-" : ""}HKEY_LOCAL_MACHINE\SOFTWARE\NVIDIA Corporation\GPUDebugger]`,
    debugInterface === null ? "" : dword("EnableInterface", debugInterface),
  ];
  const { code, stderr } = await runInWine(["reg", "import", put("C:\\machine.reg", `${lines.join("\r\n")}\r\n`)]);
  assert.equal(code, undefined, stderr);
}

/** For one test: the laptop that NVIDIA's known issue describes. */
export async function freezingLaptop(t, rest = {}) {
  t.after(() => setMachine());
  await setMachine({ driver: "576.80", ...rest });
}

function installPrograms() {
  standIn(String.raw`C:\windows\system32\wsl.exe`, { fixture: "wsl.mjs" });
  standIn(String.raw`${TOOLKITS}\v12.9\bin\nvcc.exe`, { says: "Cuda compilation tools, release 12.9, V12.9.86\n" });
  put(String.raw`${TOOLKITS}\v12.9\bin\compute-sanitizer.bat`);
  standIn(String.raw`${TOOLKITS}\v12.9\compute-sanitizer\compute-sanitizer.exe`, { fixture: "sanitizer.mjs" });
  const buildTools = {
    displayName: "Visual Studio Build Tools 2026",
    installationPath: "C:\\tools",
    productPath: "C:\\tools\\LaunchDevCmd.bat",
  };
  const studio = { displayName: "Visual Studio Community 2022", installationPath: STUDIO, productPath: DEVENV };
  const preview = { displayName: "Visual Studio Insiders", installationPath: "C:\\preview", isPrerelease: true };
  standIn(VSWHERE, { says: JSON.stringify([preview, buildTools, studio], null, 2) });
  put(String.raw`C:\preview\VC\Auxiliary\Build\Microsoft.VCToolsVersion.default.txt`, "14.60.1\r\n");
  put(String.raw`C:\preview\VC\Tools\MSVC\14.60.1\bin\Hostx64\x64\cl.exe`);
  put(String.raw`${STUDIO}\VC\Auxiliary\Build\Microsoft.VCToolsVersion.default.txt`, "14.44.35207\r\n");
  put(`${MSVC}\\cl.exe`);
  const record = "JSON.stringify([process.env.STAND_IN_ARGUMENTS.trim(), process.cwd(), process.env.GREETING])";
  standIn(DEVENV, { script: `(await import("node:fs")).writeFileSync("C:/devenv.json", ${record});` });
  mkdirSync(onLinux(NSIGHT), { recursive: true });
}

/** The Linux behind the stand-in for wsl.exe. */
function startLinux() {
  return serve(TOKEN, ({ command: [program, ...args], distribution, cwd }) => {
    const env = { PATH: `${FIXTURES}:${process.env.PATH}`, HOME: LINUX_HOME, LANG: "C.UTF-8", DRIVES };
    return spawn(program, args, {
      cwd: /^c:/i.test(cwd) ? onLinux(cwd) : LINUX_HOME,
      env: { ...env, WSL_DISTRO_NAME: distribution },
    });
  });
}

// Wine would otherwise offer to download Mono and Gecko, and put menu entries in the home folder.
const wineEnv = {
  ...{ PATH: process.env.PATH, HOME: ROOT, LANG: "C.UTF-8", WINEPREFIX: PREFIX, WINEDEBUG: "-all" },
  WINEDLLOVERRIDES: "mscoree,mshtml,winemenubuilder.exe=",
};
let linux;

function startWine(command, env) {
  const [program, ...args] = [...TOOLS.launch, ...command];
  return spawn(program, args, { env, stdio: "ignore" });
}

before(async () => {
  for (const folder of [PREFIX, LINUX_HOME, onLinux(PROJECT)]) mkdirSync(folder, { recursive: true });
  symlinkSync(join(DRIVES, "c"), join(PREFIX, "drive_c"));
  const created = once(startWine(["winecfg", "-v", "win10"], wineEnv), "exit");
  await Promise.all([created, run(TOOLS.compiler, ["-O1", "-s", join(FIXTURES, "launcher.c"), "-o", LAUNCHER])]);
  for (const server of ["wsl$", "wsl.localhost"]) {
    mkdirSync(join(PREFIX, "dosdevices/unc", server), { recursive: true });
    for (const name of ["Ubuntu", "Debian"]) symlinkSync("/", join(PREFIX, "dosdevices/unc", server, name));
  }
  installPrograms();
  linux = await startLinux();
  process.env.RELAY_TOKEN = TOKEN;
  const env = { ...wineEnv, RELAY_TOKEN: TOKEN, LINUX_PORT: linux.address().port, STAND_IN_NODE: inWine(TOOLS.node) };
  const host = startWine(windowsNode(join(FIXTURES, "host.mjs"), "C:\\port"), env);
  while (!existsSync(onLinux("C:\\port")) && host.exitCode === null) await sleep(50);
  port = readFileSync(onLinux("C:\\port"), "utf8");
  await setMachine();
});

after(async () => {
  // These end the processes of this prefix alone, and wait for them.
  for (const action of ["-k", "-w"]) await run(TOOLS.server, [action], { env: wineEnv }).catch(() => {});
  linux?.close();
  rmSync(ROOT, { recursive: true, force: true });
});
