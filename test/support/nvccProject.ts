import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { build } from "../../src/host/nvcc/build";
import { resolvePaths } from "../../src/host/nvcc/paths";
import { findNvcc } from "../../src/host/nvcc/toolkits";
import { parseNvccTask } from "../../src/input/nvccTask";
import { temporaryFolder } from "./programs";
import { writeFiles } from "./projects";

export const nvcc = await findNvcc(undefined, ".", process.env);

/** A folder of sources, with a space in its name, and the nvcc task's steps on it. */
export function nvccProject(t, files) {
  const folder = writeFiles(temporaryFolder(t, "lanewise test-"), files);
  const resolve = (task, platform?) => resolvePaths(parseNvccTask(task), folder, platform);

  async function attempt(task, signal?) {
    const lines: string[] = [];
    const options = { nvcc, stateFolder: join(folder, ".state"), print: (line) => lines.push(line), signal };
    const succeeded = await build(resolve(task), options);
    return { succeeded, lines, text: lines.join("\n"), commands: lines.filter((line) => line.startsWith(nvcc)) };
  }

  async function built(task) {
    const result = await attempt(task);
    assert.ok(result.succeeded, result.text);
    return result;
  }

  const run = (program, ...args) => execFileSync(program, args, { cwd: folder, encoding: "utf8" });
  return { folder, path: (name) => join(folder, name), resolve, attempt, built, run };
}
