import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { planLaunch } from "../../src/host/launchPlan";
import { parseLaunchConfig } from "../../src/input/launch";
import { temporaryFolder } from "./programs";

/** What a run without the debugger needs, in a folder of its own. A file stands in for the terminal. */
export function plainRun(t, config) {
  const root = temporaryFolder(t);
  const [cwd, terminal] = [join(root, "it's here"), join(root, "terminal")];
  mkdirSync(cwd);
  writeFileSync(terminal, "");
  const [cancel, abandon] = [new AbortController(), new AbortController()];
  let printed = "";
  const output = () => readFileSync(terminal, "utf8");
  return {
    cwd,
    cancel,
    abandon,
    output,
    printed: () => printed,
    plan: () => planLaunch(parseLaunchConfig({ cwd, ...config }).config),
    controls: { terminal, print: (text) => (printed += text), cancel: cancel.signal, abandon: abandon.signal },
    async says(pattern) {
      for (let tries = 0; tries < 750 && !pattern.test(output()); tries++) await sleep(20);
      assert.match(output(), pattern);
      return pattern.exec(output());
    },
  };
}

/** Points TMPDIR at an empty folder for one test, and lists what is left in it. */
export function watchTemporaryFiles(t) {
  const [folder, before] = [temporaryFolder(t, "lanewise-100%-"), process.env.TMPDIR];
  process.env.TMPDIR = folder;
  t.after(() => (before === undefined ? delete process.env.TMPDIR : (process.env.TMPDIR = before)));
  return () => readdirSync(folder);
}
