import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, cpSync, realpathSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { ADAPTER } from "../support/dapClient";
import { PROGRAMS, temporaryFolder, writeScript } from "../support/programs";
import { buildLibrary, buildProgram, MAIN, OTHER, WatchedSession } from "../support/unhit";

const capability = execFileSync("nvidia-smi", ["--query-gpu=compute_cap", "--format=csv,noheader"]).toString();
const gpu = Math.round(parseFloat(capability) * 10);
const foreign = gpu >= 80 && gpu < 90 ? 90 : 80;
const [DEBUG, PLAIN] = ["-g -G -arch=native", "-g -arch=native"];
const [sound, plain, mixed, lines, wrong, bare, library, plainLibrary] = await Promise.all([
  buildProgram(DEBUG),
  buildProgram(PLAIN),
  buildProgram(DEBUG, PLAIN),
  buildProgram(`${PLAIN} -lineinfo`),
  buildProgram(`-g -G -gencode arch=compute_${foreign},code=sm_${foreign}`),
  buildProgram("-G -arch=native"),
  buildLibrary(DEBUG),
  buildLibrary("-arch=native"),
]);
const { run, launch } = WatchedSession;

function doctor(program, env = {}) {
  const args = [join(dirname(ADAPTER), "cli.js"), "doctor", "--json", program];
  const { findings } = JSON.parse(
    spawnSync(process.execPath, args, { env: { ...process.env, ...env } }).stdout.toString(),
  );
  return findings.filter(({ level }) => level !== "ok").map(({ id }) => id);
}

describe("unhit kernel breakpoints", { concurrency: 4 }, () => {
  test("a sound build gets no warning, in the program or in a library", async (t) => {
    const breakpoints = { [MAIN]: ["helper", "store"], "late.cu": [{ tag: "late", hitCondition: "1" }] };
    const watched = await launch(t, { program: sound, args: ["load", library] }, breakpoints);
    await watched.session.stopped();
    await watched.session.go("continue");
    await watched.session.go("continue");
    assert.equal(await watched.session.finish(), 0);
    watched.assertSilent();
  });

  test("no -G, with the only cause named", async (t) => {
    const watched = await run(t, { program: plain, debugCopies: false }, { [MAIN]: ["store"] });
    watched.assertExplains(/main\.cu in app was built without -G/);
    assert.doesNotMatch(watched.console, /never launched|driver/);
  });

  test("one file of two without -G", async (t) => {
    const watched = await launch(t, { program: mixed, debugCopies: false }, { [MAIN]: ["store"], [OTHER]: ["other"] });
    await watched.session.stopped();
    await watched.session.finish();
    watched.assertExplains(/other\.cu in app was built without -G/, 2);
    assert.doesNotMatch(watched.console, /main\.cu/);
  });

  test("-lineinfo hits, and says why there are no variables", async (t) => {
    const watched = await launch(t, { program: lines, debugCopies: false }, { [MAIN]: ["first"] });
    await watched.session.stopped();
    watched.assertExplains(/-lineinfo, or with -G and -dopt=on: kernels show no variables/);
    assert.equal(watched.breakpoint().verified, true);
  });

  test("no code for this GPU, from the files and from the driver", async (t) => {
    const pattern = new RegExp(`no code for this GPU's architecture, sm_${gpu}\\b`);
    const watched = await run(t, { program: wrong }, { [MAIN]: ["store"] });
    watched.assertExplains(pattern);
    assert.match(watched.console, new RegExp(`built for sm_${foreign}\\.`));
    const folder = temporaryFolder(t);
    writeScript(join(folder, "nvidia-smi"), "exit 1");
    const blind = await run(t, { program: wrong }, { [MAIN]: ["store"] }, { PATH: `${folder}:${process.env.PATH}` });
    blind.assertExplains(pattern);
    assert.match(blind.console, /The kernel fill has/);
  });

  test("a stale source still hits, with a warning", async (t) => {
    const program = join(temporaryFolder(t), "app");
    copyFileSync(sound, program);
    utimesSync(program, 1, 1);
    const watched = await launch(t, { program }, { [MAIN]: ["store"] });
    await watched.session.stopped();
    watched.assertExplains(/main\.cu is newer than app/);
  });

  test("a source at another path, and the offered mapping makes it hit", async (t) => {
    const folder = temporaryFolder(t);
    cpSync(join(PROGRAMS, "unhit"), join(folder, "unhit"), { recursive: true });
    const breakpoints = { [join(folder, MAIN)]: ["store"] };
    const watched = await run(t, { program: sound }, breakpoints);
    watched.assertExplains(/not from this path/);
    const [{ mapping }] = watched.session.events("cuda/finding");
    const mapped = await launch(t, { program: sound, sourceFileMap: { [mapping.from]: mapping.to } }, breakpoints);
    assert.equal((await mapped.session.stopped()).reason, "breakpoint");
  });

  test("never launched, never compiled and never reached are told apart", async (t) => {
    const breakpoints = [
      "idle",
      "unused",
      "untaken",
      { tag: "store", condition: "i == 99" },
      { tag: "first", hitCondition: "5" },
    ];
    const watched = await run(t, { program: sound }, { [MAIN]: breakpoints });
    watched.assertExplains(/The kernel was never launched/, 1);
    watched.assertExplains(/the line was not compiled/, 2);
    watched.assertExplains(/no thread reached it\./, 3);
    watched.assertExplains(/no thread reached it with i == 99/, 4);
    watched.assertExplains(/hit count "5" was not met: the count ended at 1/, 5);
  });

  test("a condition that cannot be evaluated is not called false", async (t) => {
    const watched = await run(t, { program: sound }, { [MAIN]: [{ tag: "store", condition: "nonesuch == 1" }] });
    watched.assertExplains(/"nonesuch == 1" cannot be evaluated/);
  });

  test("-G without -g is enough for a kernel", async (t) => {
    const watched = await launch(t, { program: bare }, { [MAIN]: ["store", "idle"] });
    await watched.session.stopped();
    watched.assertSilent();
    await watched.session.finish();
    watched.assertExplains(/The kernel was never launched/, 2);
  });

  test("breakpoints set while stopped, and on functions", async (t) => {
    const watched = await launch(t, { program: sound }, { [MAIN]: ["store"] });
    const { session } = watched;
    await session.stopped();
    await session.setBreakpoints(MAIN, ["store", "first", "idle"]);
    await session.request("setFunctionBreakpoints", { breakpoints: [{ name: "idle" }, { name: "nonesuch" }] });
    await session.finish();
    watched.assertExplains(/no thread reached it after the breakpoint was set/, 2);
    watched.assertExplains(/The kernel was never launched/, 3);
    watched.assertExplains(/The kernel was never launched/, 4);
    watched.assertExplains(/debug information for nonesuch/, 5);
  });

  test("a failed launch, with the driver's reason", async (t) => {
    const watched = await run(t, { program: sound, args: ["oversized"] }, { [MAIN]: ["store"] });
    watched.assertExplains(/launch failed.*cu(da)?LaunchKernel returned (cudaErrorInvalid|CUDA_ERROR_INVALID)/);
  });

  test("a library that never loads, and one without -G", async (t) => {
    (await run(t, { program: sound }, { "late.cu": ["late"] })).assertExplains(
      /late\.cu: its library was never loaded/,
    );
    const loaded = await run(
      t,
      { program: sound, args: ["load", plainLibrary], debugCopies: false },
      { "late.cu": ["late"] },
    );
    loaded.assertExplains(/late\.cu in liblate\.so was built without -G/);
  });

  test("CUDA_VISIBLE_DEVICES hides the GPU", async (t) => {
    const watched = await launch(t, { program: sound, env: { CUDA_VISIBLE_DEVICES: "" } }, { [MAIN]: ["store"] });
    await watched.session.event("terminated");
    watched.assertExplains(/CUDA_VISIBLE_DEVICES is empty/);
    assert.doesNotMatch(watched.breakpoint().message, /never launched/);
  });

  test("libcudadebugger is missing, in a private mount namespace", async (t) => {
    const listed = execFileSync("/sbin/ldconfig", ["-p"])
      .toString()
      .matchAll(/libcudadebugger\.so\.1 .* => (.*)/g);
    const mounts = Array.from(listed, ([, path]) => `mount --bind /dev/null '${realpathSync(path)}'`).join(" && ");
    const node = writeScript(join(temporaryFolder(t), "hide"), `${mounts} && exec "$@"`);
    const relay = `require("child_process").spawnSync("unshare", ["-rm", ...process.argv.slice(1)], { stdio: "inherit" })`;
    const command = ["-e", relay, node, process.execPath, ADAPTER];
    const watched = await launch(t, { program: sound }, { [MAIN]: ["store"] }, {}, command);
    await watched.session.printed(/libcudadebugger\.so\.1.*is missing/, "important");
    await watched.session.event("breakpoint", ({ breakpoint }) => /libcudadebugger/.test(breakpoint.message));
  });

  test("the doctor finds this machine sound, and each build's fault", () => {
    assert.deepEqual(doctor(sound), []);
    assert.deepEqual(doctor(wrong), ["wrong-architecture"]);
    assert.deepEqual(doctor(sound, { CUDA_VISIBLE_DEVICES: "" }), ["gpus-hidden"]);
  });
});
