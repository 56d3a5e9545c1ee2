import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { unpackDump } from "../../src/host/dumpFile";
import { DebugSession } from "../support/debugSession";
import { compile, PROGRAMS, temporaryFolder } from "../support/programs";

/** The adapter's trace, in which the order and number of debugger commands tell more than a clock can. */
function traced(t) {
  const logFile = join(temporaryFolder(t), "trace");
  const lines = () => readFileSync(logFile, "utf8").split("\n");
  return { logFile, lines, sent: (pattern) => lines().filter((line) => line.includes(" mi > ") && pattern.test(line)) };
}

async function stopOnGpu(t, logFile) {
  const folder = temporaryFolder(t);
  const scratch: any = { path: (name) => join(folder, name) };
  const dump = await unpackDump(resolve("test/fixtures/dumps/tiles.nvcudmp.xz"), scratch, new AbortController().signal);
  const config = { program: compile("host.cpp"), debuggerPath: resolve("test/support/dumpAsLive.mjs"), logFile };
  const env = { DUMP_AS_LIVE: dump };
  return DebugSession.launchAndStop(t, { ...config, sourceFileMap: { "/src": PROGRAMS } }, {}, { env });
}

test("the disassembler runs ahead once per function, when the client has its variables and is quiet", async (t) => {
  const { logFile, lines, sent } = traced(t);
  const session = await stopOnGpu(t, logFile);
  const frame = await session.top();
  const { scopes } = await session.request("scopes", { frameId: frame.id, background: true });
  await session.children(scopes[0]);
  await sleep(200);
  await session.locals(frame);
  for (let reads = 0; reads < 10; reads++) assert.equal(await session.value("v", frame), "1056");
  while (sent(/-data-disassemble/).length === 0) await sleep(20);
  assert.equal(await session.value("v", frame), "1056");

  const [line] = sent(/-data-disassemble/);
  const [, token, address] = / (\d+)-data-disassemble -s (\w+)/.exec(line)!;
  assert.equal(BigInt(address), BigInt(frame.instructionPointerReference));
  assert.ok(lines().some((each) => each.includes(`mi < ${token}^done,asm_insns=[src_and_asm_line`)));
  const before = lines().slice(0, lines().indexOf(line));
  // Times that the adapter took itself, so that a slow machine cannot fail the test.
  const secondsOf = (text) => parseFloat(before.findLast((each) => each.includes(text))!);
  assert.ok(parseFloat(line) - secondsOf('"command":"variables"') >= 0.079, "it waited for quiet");
  const hadVariables = before.filter((each) => /dap > .*"command":"variables"/.test(each)).length === 2;
  assert.ok(hadVariables || parseFloat(line) - secondsOf("*stopped") >= 2, "it waited for the variables");

  await session.locals(await session.go("continue"));
  await sleep(200);
  assert.equal(sent(/-data-disassemble/).length, 1);
});

test("a step does not wait for a read across threads, and leaves nothing to run ahead", async (t) => {
  const { logFile, lines, sent } = traced(t);
  const session = await stopOnGpu(t, logFile);
  await session.focus("thread 0");
  const reading = session.send("cuda/find", { predicate: "v != v" });
  while (sent(/focus-switch thread/).length === 0) await sleep(2);
  await session.locals(await session.go("next"));
  assert.equal((await reading).success, false);
  const [asked, stepped] = [/dap < .*"next"/, /-exec-next/].map((text) => lines().findIndex((line) => text.test(line)));
  const answered = lines()
    .slice(asked, stepped)
    .filter((line) => /mi < \d+\^done,CudaFocus.*,frame=/.test(line));
  assert.ok(answered.length <= 4, `The step waited for ${answered.length} focus switches.`);
  await sleep(200);
  assert.deepEqual(sent(/-data-disassemble/), []);
});

test("looking at a stop and stepping on take no focus switch, until another thread has been read", async (t) => {
  const { logFile, sent } = traced(t);
  const session = await stopOnGpu(t, logFile);
  await session.threads();
  assert.equal((await session.locals()).v.value, "1056");
  await session.go("next");
  assert.deepEqual(sent(/focus-switch/), []);
  await session.request("cuda/across", { expression: "v", scope: "warp" });
  assert.equal((await session.locals()).v.value, "1056");
});

test("the driver's threads are told from the program's, the usual ones without unwinding", async (t) => {
  const { logFile, sent } = traced(t);
  const library = join(temporaryFolder(t), "libcuda.so.1");
  cpSync(compile("driver.cpp", ["-shared", "-fPIC", "-g0", "-Wl,-Bsymbolic"]), library);
  const config = { program: compile("driver.cpp"), args: [library], logFile };
  const session = await DebugSession.launchAndStop(t, config, { "driver.cpp": ["idle"] });
  assert.deepEqual(
    (await session.threads()).map(({ name }) => name),
    ["driver (thread 1)", "driver (thread 6)", ...[2, 3, 4, 5].map((id) => `CUDA driver (thread ${id})`)],
  );
  assert.deepEqual(sent(/-thread-select [2-4]/), []);
  await session.locals();
  await sleep(200);
  assert.deepEqual(sent(/-data-disassemble/), []);
});

test("cached bytecode never stands in for other code, and the adapter starts without it", (t) => {
  const folder = temporaryFolder(t);
  const [lib, bundle] = [join(folder, "lib"), join(folder, "lib/adapter.js")];
  cpSync("dist/adapter.js", join(folder, "adapter.js"));
  mkdirSync(lib);
  const printing = (word) => writeFileSync(bundle, `(function () { console.log("${word}"); })`);
  const output = () => execFileSync(process.execPath, [join(folder, "adapter.js")], { encoding: "utf8" }).trim();
  printing("old");
  assert.deepEqual([output(), output()], ["old", "old"]);
  const cache = join(
    lib,
    readdirSync(lib).find((name) => name.endsWith(".cache"))!,
  );
  printing("new");
  assert.equal(output(), "new");
  truncateSync(cache, readFileSync(cache).length - 20);
  assert.equal(output(), "new");
  rmSync(cache);
  mkdirSync(cache);
  assert.equal(output(), "new");
});
