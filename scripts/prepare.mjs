// npm's `prepare`: builds dist for `npm pack` and for an install from a git URL.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join, sep } from "node:path";
import { build, run } from "./lib/project.mjs";

/**
 * For `npm install -g git+URL`, npm runs a second install in a temporary clone, which inherits `-g`. That one puts a
 * link to the clone where the first is about to unpack, so the package would vanish with the clone.
 */
function undoLinkToTemporaryClone() {
  const { npm_config_global, npm_config_global_prefix = "", npm_config_cache = "", _PACOTE_NO_PREPARE_ } = process.env;
  if (npm_config_global !== "true" || _PACOTE_NO_PREPARE_ || !existsSync(npm_config_cache)) return;
  if (!process.cwd().startsWith(realpathSync(npm_config_cache) + sep)) return;
  const link = join(npm_config_global_prefix, process.platform === "win32" ? "" : "lib", "node_modules/lanewise");
  if (!existsSync(link) || !lstatSync(link).isSymbolicLink() || realpathSync(link) !== process.cwd()) return;
  unlinkSync(link);
  mkdirSync(link);
}

if (!existsSync("node_modules/esbuild")) {
  // The options of the npm that runs us are inherited, and its standard output may be `--json`.
  const ownOptions = ["--global=false", "--location=project", "--dry-run=false", "--include=dev", "--prefix=."];
  const args = [process.env.npm_execpath, "ci", ...ownOptions, "--ignore-scripts", "--no-audit", "--no-fund"];
  run(process.execPath, args, { stdio: ["ignore", process.stderr, process.stderr] });
}
build();
if (process.env.npm_command === "pack")
  run(process.execPath, ["scripts/hooks.mjs"], { stdio: ["ignore", process.stderr, process.stderr] });
undoLinkToTemporaryClone();
