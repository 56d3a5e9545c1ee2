import { spawnSync } from "node:child_process";
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("../..", import.meta.url)));

export function fail(message) {
  console.error(`\n${message}`);
  process.exit(1);
}

export function succeeds(command, args, options = {}) {
  return spawnSync(command, args, { stdio: "inherit", ...options }).status === 0;
}

export function run(command, args, options) {
  if (!succeeds(command, args, options)) fail(`Failed: ${command} ${args.join(" ")}`);
}

export function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Every executable of these names on PATH, then in the other folders. */
export function findAll(names, otherFolders = []) {
  const folders = [...(process.env.PATH ?? "").split(delimiter), ...otherFolders].filter(Boolean);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).filter(isExecutable);
}

export function putOnPath(folder) {
  process.env.PATH = `${folder}${delimiter}${process.env.PATH}`;
}

/** npm writes its own copy of the lock file last, so an older copy means a stale or unfinished install. */
export function installPackages() {
  const installed = "node_modules/.package-lock.json";
  if (existsSync(installed) && statSync(installed).mtimeMs >= statSync("package-lock.json").mtimeMs) return;
  run("npm", ["install", "--no-save", "--no-audit", "--no-fund"]);
}

export function build() {
  run(process.execPath, ["esbuild.config.mjs"]);
}

export function packageExtension(options, args = []) {
  run(process.execPath, ["scripts/package.mjs", ...args], options);
}
