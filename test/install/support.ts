import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { DebugSession } from "../support/debugSession";
import { compile, temporaryFolder } from "../support/programs";

/** As in a user's shell: `npm run` hands its settings and this checkout's tools on to whatever it starts. */
const USER_ENV = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("npm_"))),
  PATH: process.env.PATH!.replace(/[^:]*node_modules[^:]*:/g, ""),
};

export function runIn(cwd, command, ...args) {
  return execFileSync(command, args, { cwd, env: USER_ENV, encoding: "utf8", stdio: "pipe" });
}

/** A repository of the working tree as it is now, with nothing installed or built. */
export function freshRepository(t) {
  const folder = temporaryFolder(t);
  const files = runIn(".", "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files.filter((name) => name !== "node_modules" && existsSync(name))) {
    cpSync(file, join(folder, file));
  }
  const identity = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "."], [...identity, "commit", "-m", "Snapshot"]]) runIn(folder, "git", ...args);
  return folder;
}

/** A launch needs the native terminal code and the hook, and a compressed dump the unpacker. */
export async function assertDebugs(t, command) {
  const config = { program: compile("host.cpp"), args: ["values"] };
  const session = await DebugSession.launchAndStop(t, config, { "host.cpp": ["inner-return"] }, { command });
  assert.equal(await session.value("doubled"), "40");
  assert.deepEqual(await session.request("cuda/launches"), { launches: [], total: 0 });
  assert.equal(await session.finish(), 0);
  assert.match(session.output(), /^1 3/);
  assert.equal(await (await DebugSession.openDump(t, "tiles", {}, { command })).value("coeff[2]"), "3");
}

export async function assertWorks(t, lanewise) {
  const options = { cwd: temporaryFolder(t), env: USER_ENV, encoding: "utf8" } as const;
  const output = (...args) => spawnSync(lanewise, args, options).stdout;
  assert.equal(output("--version").trim(), JSON.parse(readFileSync("package.json", "utf8")).version);
  assert.match(output("triage", resolve("test/fixtures/dumps/bounds.nvcudmp.xz")), /^Warp Illegal Address at faults/);

  const stripped = compile("host.cpp", ["-g0"]);
  assert.ok(JSON.parse(output("doctor", "--json", stripped)).findings.some(({ id }) => id === "no-host-debug-info"));
  const [, page] = /See (\S+\.md)/.exec(output("doctor", stripped))!;
  assert.ok(!page.startsWith(process.cwd()), `${page} is in the checkout`);
  assert.match(readFileSync(page, "utf8"), /^## Built without -G/m);

  await assertDebugs(t, [lanewise, "dap"]);
}
