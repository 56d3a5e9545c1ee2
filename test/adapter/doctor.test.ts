import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { runsOn } from "../../src/diagnose/doctor/fatbin";
import { visibleGpus } from "../../src/diagnose/doctor/gpus";
import { buildProblems, machineProblems, runProblems, toolProblems, windowsProblems } from "../../src/errors/doctor";
import { mappingBetween, mapSourcePath } from "../../src/host/sourceMap";
import { ADAPTER } from "../support/dapClient";
import { DebugSession } from "../support/debugSession";
import { compile, temporaryFolder, writeScript } from "../support/programs";
import { buildLibrary, buildProgram, buildWithLto, standInDriver } from "../support/unhit";

const [DEBUG, PLAIN] = ["-g -G -arch=sm_90", "-g -arch=sm_90"];
const [sound, mixed, lines, library] = [
  await buildProgram(DEBUG),
  await buildProgram(DEBUG, PLAIN),
  await buildProgram(DEBUG, `${PLAIN} -lineinfo`),
  await buildLibrary("-arch=sm_90"),
];
const loaderCache = execFileSync("/sbin/ldconfig", ["-p"]).toString();

/** WSL's view of an RTX 5070 Ti with driver 576.80, on Windows 11 with hardware scheduling on. */
function freezingWsl(t) {
  const { folder, env } = standInDriver(t);
  writeScript(join(folder, "nvidia-smi"), "echo '0, GPU-1, 12.0, Enabled, 576.80, NVIDIA GeForce RTX 5070 Ti'");
  const values = ["EnableInterface REG_DWORD 0x1", "HwSchMode REG_DWORD 0x2", "CurrentBuildNumber REG_SZ 26100"];
  writeScript(join(folder, "reg.exe"), `printf '    %s\\r\\n' '${values.join("' '")}'`);
  return { ...env, WSL_DISTRO_NAME: "Ubuntu" };
}

function cli(args, env = {}): Promise<any> {
  const command = [join(dirname(ADAPTER), "cli.js"), "doctor", ...args];
  return new Promise((done) =>
    execFile(process.execPath, command, { env: { ...process.env, ...env } }, (error, stdout, stderr) =>
      done({ code: error?.code ?? 0, stdout, stderr }),
    ),
  );
}

/** The findings that are not "ok", as `level: message` by id. */
async function problems(program, env) {
  const { findings } = JSON.parse((await cli(["--json", ...(program ? [program] : [])], env)).stdout);
  for (const { level, fix } of findings) assert.equal(fix === "", level === "ok");
  const found = findings.filter(({ level }) => level !== "ok");
  return Object.fromEntries(found.map(({ id, level, message }) => [id, `${level}: ${message}`]));
}

async function assertProblems(program, env, expected) {
  const found = await problems(program, env);
  assert.deepEqual(Object.keys(found).sort(), Object.keys(expected).sort(), JSON.stringify(found));
  for (const [id, pattern] of Object.entries<RegExp>(expected)) assert.match(found[id], pattern);
}

describe("lanewise doctor", { concurrency: 2 }, () => {
  test("a sound set-up has no problems", async (t) => {
    const { code, stdout } = await cli([sound], standInDriver(t).env);
    assert.match(
      stdout,
      /CUDA toolkit \d[^]*cuda-gdb \d[^]*Python[^]*GPU 0: .*sm_90[^]*app has GPU debug[^]*No problems found/,
    );
    assert.equal(code, 0);
  });

  test("a machine without a driver or its debugger library", async (t) => {
    const bare = await problems(undefined, { LD_LIBRARY_PATH: "" });
    assert.equal("no-driver" in bare, !loaderCache.includes("libcuda.so.1"));
    const { folder, env } = standInDriver(t);
    truncateSync(join(folder, "libcudadebugger.so.1"));
    assert.equal(
      "no-debugger-backend" in (await problems(undefined, env)),
      !loaderCache.includes("libcudadebugger.so.1"),
    );
  });

  test("each way to lack debug information", async (t) => {
    const { env } = standInDriver(t);
    await assertProblems(library, env, {
      "no-device-debug-info": /^error: liblate\.so was built without -G/,
      "no-host-debug-info": /^warning/,
    });
    await assertProblems(mixed, env, { "no-device-debug-info": /^warning: .*without -G: other\.cu\./ });
    await assertProblems(lines, env, { "line-info-only": /^warning: The code of other\.cu in app/ });
    await assertProblems(compile("sliding.cpp"), env, { "no-device-code": /^warning/ });
  });

  test("-dlto is not taken for line information or for PTX, and -dopt=on is named", async (t) => {
    const { env } = standInDriver(t);
    const linked = await buildWithLto(t, "-g -arch=lto_90");
    await assertProblems(linked, env, { "no-device-debug-info": /^error: app was built without -G/ });
    assert.match((await cli([linked], env)).stdout, /remove any -dlto/);
    assert.match(
      (await problems(linked, standInDriver(t, { gpus: ["12.0, Disabled"] }).env))["wrong-architecture"],
      /built for sm_90\.$/,
    );
    await assertProblems(await buildWithLto(t, "-g -lineinfo -arch=lto_90", "-g -arch=lto_90"), env, {
      "no-device-debug-info": /without -G: other\b/,
      "line-info-only": /The code of main\.cu in app/,
    });
    await assertProblems(await buildProgram(DEBUG, `${DEBUG} -dopt=on`), env, {
      "line-info-only": /The code of other\.cu in app was built .* with -G and -dopt=on/,
    });
  });

  test("another GPU, an old program and another driver", async (t) => {
    const program = join(temporaryFolder(t), "-app é");
    copyFileSync(sound, program);
    utimesSync(program, 1, 1);
    await assertProblems(program, standInDriver(t, { gpus: ["5.2, Enabled"], cuda: "11.4" }).env, {
      "wrong-architecture": /sm_52.*built for sm_90, compute_90\.$/,
      "stale-source": /main\.cu, .*other\.cu are newer/,
      "debugger-driver-mismatch": /driver is for CUDA 11\.4/,
      "display-gpu": /freeze/,
    });
    await assertProblems(sound, standInDriver(t, { gpus: ["12.0, Enabled"] }).env, {});
  });

  test("WSL's debug interface: on, absent, and unknown", async (t) => {
    const { folder, env } = standInDriver(t);
    for (const [script, expected] of [
      ['echo "    EnableInterface    REG_DWORD    0x1"', {}],
      ["[ $# = 2 ]", { "wsl-debug-interface-off": /^error/ }],
      ["exit 1", { "wsl-debug-interface-unknown": /^warning/ }],
    ]) {
      writeScript(join(folder, "reg.exe"), script);
      await assertProblems(undefined, { ...env, WSL_DISTRO_NAME: "Debian" }, expected);
    }
  });

  test("from inside WSL, the laptop that can freeze is told the fix", async (t) => {
    const findings = await problems(undefined, freezingWsl(t));
    assert.deepEqual(Object.keys(findings), ["freeze-risk"]);
    assert.match(findings["freeze-risk"], /^warning: .*can freeze.*5070 Ti with driver 576\.80/);
  });

  test("any client is warned of that before its launch is answered, unless nothing is debugged", async (t) => {
    for (const noDebug of [false, true]) {
      const session = await DebugSession.open(t, { env: freezingWsl(t) });
      // Off Windows, "wsl" changes nothing.
      await session.request("launch", { program: compile("host.cpp"), wsl: true, noDebug });
      assert.equal(/can freeze.*Update the NVIDIA driver to 581\.36/.test(session.output("important")), !noDebug);
    }
  });

  test("a cuda-gdb that does not start, and a driver with no GPU", async (t) => {
    const { folder, env } = standInDriver(t);
    writeScript(join(folder, "cuda-gdb"), 'echo "libpython3.8.so: cannot open" >&2; exit 127');
    writeScript(join(folder, "nvidia-smi"), 'echo "No devices were found"; exit 6');
    await assertProblems(undefined, env, { "debugger-wont-start": /libpython3\.8/, "no-gpu": /No devices were found/ });
    const real = execFileSync("sh", ["-c", "command -v cuda-gdb"]).toString().trim();
    writeScript(join(folder, "cuda-gdb-minimal"), `exec '${real}' "$@"`);
    assert.match((await problems(undefined, env))["debugger-python-broken"], /^warning: .*cuda-gdb-minimal.*libpython/);
  });

  test("what is not a program is refused, and never run", async (t) => {
    const folder = temporaryFolder(t);
    const script = writeScript(join(folder, "script"), `touch '${folder}/ran'`);
    writeFileSync(join(folder, "cut"), readFileSync(sound).subarray(0, 5000));
    for (const [path, reason] of [
      [script, /not a 64-bit ELF/],
      [join(folder, "cut"), /cut short/],
      [join(folder, "absent"), /does not exist/],
      [folder, /not a file/],
    ] as const) {
      assert.match((await problems(path, {}))["unreadable-program"], reason);
    }
    assert.equal(existsSync(join(folder, "ran")), false);
    const { code, stdout, stderr } = await cli(["--jsno"]);
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, /Unexpected "--jsno"/);
    assert.equal((await cli([script])).code, 1);
  });
});

test("which code runs on which GPU", () => {
  const gpusFor = (isMachineCode, architecture, suffix: any = "") =>
    [75, 80, 86, 90, 100, 103, 120].filter((gpu) => runsOn({ isMachineCode, architecture, suffix }, gpu));
  assert.deepEqual(gpusFor(true, 80), [80, 86]);
  assert.deepEqual(gpusFor(false, 86), [86, 90, 100, 103, 120]);
  assert.deepEqual(gpusFor(false, 90, "a"), [90]);
  assert.deepEqual(gpusFor(false, 100, "f"), [100, 103]);
});

test("CUDA_VISIBLE_DEVICES is read as CUDA reads it", () => {
  const gpus: any = ["A", "B"].map((name, index) => ({ index, name, uuid: `GPU-${name}123` }));
  const names = (list, order?) =>
    visibleGpus(gpus, { CUDA_VISIBLE_DEVICES: list, CUDA_DEVICE_ORDER: order })
      .map(({ name }) => name)
      .join("");
  assert.deepEqual(
    [undefined, "", "-1,0", "2", "GPU-B", "1"].map((list) => names(list)),
    ["AB", "", "", "", "B", "AB"],
  );
  assert.equal(names("1,5,0", "PCI_BUS_ID"), "B");
});

test("a mapping is as wide as the paths agree, but never the root", () => {
  assert.deepEqual(mappingBetween("/ci/job/src/k.cu", "/home/me/app/src/k.cu"), {
    from: "/ci/job",
    to: "/home/me/app",
  });
  assert.deepEqual(mappingBetween("/src/k.cu", "/home/me/src/k.cu"), { from: "/src", to: "/home/me/src" });
  const map = { "/ci": "/a", "/ci/job/": "/b" };
  assert.deepEqual(
    ["/ci/job/k.cu", "/city/k.cu"].map((path) => mapSourcePath(path, map)),
    ["/b/k.cu", "/city/k.cu"],
  );
});

test("the troubleshooting page has the section, and the id, of every problem", () => {
  const page = readFileSync("docs/troubleshooting.md", "utf8");
  const sections = page.split(/^## /m).map((text) => [text.split("\n")[0].toLowerCase().replaceAll(" ", "-"), text]);
  for (const make of [buildProblems, machineProblems, runProblems, toolProblems, windowsProblems].flatMap(
    Object.values,
  )) {
    const { id, topic } = make([], [], []);
    assert.ok(Object.fromEntries(sections)[topic]?.includes(`\`${id}\``), `${id} is not under #${topic}`);
  }
});
