/** Stops that no GPU here gives. Their records follow cuda-gdb's source, and real cuda-gdb answers every read. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { exceptionKind } from "../../src/diagnose/exceptions";
import { assertIncludes, DebugSession } from "../support/debugSession";
import { BARRIER_SCOPE, EditedDump } from "../support/editedDump";
import { FAULT_CHECKS } from "../support/faultChecks";
import { lineOf, PROGRAMS } from "../support/programs";
import { stopOnScriptedGpu } from "../support/scriptedGpu";

const open = (t, dump: EditedDump) =>
  DebugSession.launchAndStop(t, { coreFile: dump.save(t), sourceFileMap: { "/src": PROGRAMS } });
const focusOn = (thread) => `-cuda-focus-switch block 0 thread ${thread}`;
const faultOf = async (session) => (await session.request("cuda/diagnosis")).fault;

const WILD_STORE = 'exception_name="Warp Illegal Address",pc="0x7fcb5b7ad590",function="store(int*, long, int)"';
const ILLEGAL = 'reason="signal-received",signal-name="CUDA_EXCEPTION_14",signal-meaning="Warp Illegal Address"';
const apiError = (what) =>
  `reason="signal-received",signal-name="CUDA API ERROR",signal-meaning="Cuda Runtime API error detected: ${what}"`;

test("a fault whose warp has exited has its line, and blames no thread that is still there", async (t) => {
  const session = await stopOnScriptedGpu(t, new EditedDump("bounds"), [
    { records: [`*stopped,${WILD_STORE},${ILLEGAL},thread-id="1"`] },
    { command: "-cuda-focus-switch block 1 thread 0", records: [`*stopped,${WILD_STORE},${ILLEGAL},$PLACE`] },
    { records: [`*stopped,${WILD_STORE},${apiError("cudaEventQuery returned cudaErrorNotReady")},thread-id="1"`] },
  ]);
  for (const where of ["on the host", "in another warp", "at a failed call"]) {
    await session.request("continue", { threadId: session.stop.threadId });
    const { description, text } = await session.stopped();
    assert.equal(description, "Warp Illegal Address", where);
    assert.match(text, /^Warp Illegal Address at faults\.cu:7 in store\.\n.*\nThe warp had exited[^]*memcheck/);
    assertIncludes(await faultOf(session), { kernel: undefined, block: undefined, warp: undefined });
  }
});

test("an exception that comes inside an API error's stop is the stop, even if the error is harmless", async (t) => {
  const stopAt = (what) => ({
    command: "-cuda-focus-switch block 1 thread 32",
    records: [`*stopped,${apiError(what)},${WILD_STORE},$PLACE`],
  });
  const session = await stopOnScriptedGpu(t, new EditedDump("bounds"), [
    stopAt("cudaStreamQuery returned cudaErrorNotReady"),
    stopAt("cudaDeviceSynchronize returned cudaErrorIllegalAddress"),
  ]);
  for (let stops = 0; stops < 2; stops++) {
    await session.go("continue");
    await FAULT_CHECKS.bounds(session);
  }
});

test("so is an assert, which that stop does not name", async (t) => {
  const session = await stopOnScriptedGpu(t, new EditedDump("assert"), [
    {
      command: "-cuda-focus-switch block 1 thread 6",
      records: [`*stopped,${apiError("cudaStreamQuery returned cudaErrorNotReady")},$PLACE`],
    },
  ]);
  await session.go("continue");
  assert.match(session.stop.text, /Assertion failed: idx != 70\nKernel asserts, block \(1,0,0\) thread \(6,0,0\)/);
});

const LATE_FAULT = `*stopped,${apiError("cudaDeviceSynchronize returned cudaErrorIllegalAddress(CUresult=700)")},thread-id="1"`;

test("a fault that only the failed call tells of is found in its warp", async (t) => {
  const session = await stopOnScriptedGpu(t, new EditedDump("bounds"), [
    { command: "-cuda-focus-switch block 1 thread 0", records: [LATE_FAULT] },
  ]);
  await session.go("continue");
  await FAULT_CHECKS.bounds(session);
});

test("where no warp has it, the call stops and says that a kernel has faulted", async (t) => {
  const session = await stopOnScriptedGpu(t, new EditedDump("tiles"), [{ records: [LATE_FAULT] }]);
  await session.request("continue", { threadId: 1 });
  assert.match((await session.stopped()).text, /returned cudaErrorIllegalAddress.*\nAn earlier kernel has faulted/);
});

test("a kernel's entry, as cuda-gdb 13.3 words it", async (t) => {
  const records = [
    '~"\\nCUDA thread hit kernel entry function breakpoint, \\n"',
    '*stopped,reason="breakpoint-hit/cuda-application",$PLACE',
  ];
  const session = await stopOnScriptedGpu(t, new EditedDump("hang"), [{ command: focusOn(33), records }]);
  await session.go("continue");
  assertIncludes(session.stop, { reason: "entry", description: "Kernel launch" });
  assert.doesNotMatch(session.output("console"), /entry function/);
});

test("a condition that cuda-gdb found true in a lane at another breakpoint", async (t) => {
  // In the dump, threads 0 to 31 of each block are at the store, and thread 33 of block 0 is at the spin.
  const [store, spin] = ["0x7ffddb7ada70", "0x7ffddb7ad8b0"];
  const stopsWith = async (t, condition) => {
    const session = await stopOnScriptedGpu(t, new EditedDump("hang"), [
      { command: focusOn(33), records: ['*stopped,reason="breakpoint-hit",bkptno="1",$PLACE'] },
      { records: ['*stopped,reason="exited-normally"'] },
    ]);
    const breakpoints = [{ instructionReference: store, condition }, { instructionReference: spin }];
    // One at a time, so that the conditional one is the debugger's first.
    for (const count of [1, 2])
      await session.request("setInstructionBreakpoints", { breakpoints: breakpoints.slice(0, count) });
    const stops: string[] = [];
    for (;;) {
      // A switch to where the focus is already gives no frame for the stop.
      await session.focus("block 0 thread 0");
      await session.request("continue", { threadId: session.stop.threadId });
      const { event, body } = await session.take("end", ({ event }) => event === "stopped" || event === "exited");
      if (event === "exited") return stops;
      session.stop = body;
      stops.push(`${body.hitBreakpointIds} at ${(await session.top()).line} in ${await session.value("threadIdx.x")}`);
    }
  };
  const atSpin = `2 at ${lineOf("faults.cu", "spin")} in 33`;
  // The first stop is for the warp that stood at the spin when the breakpoints were set.
  await t.test("is no hit, and that other breakpoint stops", async (t) => {
    assert.deepEqual(await stopsWith(t, "threadIdx.x == 33"), [atSpin, atSpin]);
  });
  await t.test("is tested in its own lanes, and both stop", async (t) => {
    assert.deepEqual(await stopsWith(t, "threadIdx.x % 28 == 5"), [atSpin, "1 at 35 in 5", atSpin]);
  });
});

test("exceptions 31, 32 and 36 mean what cudadebugger.h says", async (t) => {
  const [arrive, poison] = await Promise.all(
    [31, 32].map((number) => open(t, new EditedDump("bounds").withException(number))),
  );
  assert.match(arrive.stop.text, /An mbarrier.* more arrivals than it expects/);
  assertIncludes(await faultOf(poison), { meaning: exceptionKind("", 32).meaning, memcheckHelps: false });
  assert.match(poison.stop.text, /could not correct[^]*hardware/);
  assert.match(exceptionKind("", 36).meaning, /Tensor Memory Accelerator/);
});

test("a fault in code without lines advises -lineinfo, and one with lines does not", async (t) => {
  const session = await open(t, new EditedDump("bounds").withText(".debug_", ".gubed_"));
  assert.match(session.stop.text, /^Warp Illegal Address at store\.[^]*build with -lineinfo/);
  assert.match((await session.top()).name, /^store \[faulted here\]/);
  assert.doesNotMatch((await DebugSession.openDump(t, "bounds")).stop.text, /lineinfo|inlined/);
});

for (const [dump, address, callee, file] of [
  // cuda-gdb gives this one the line of a call further out.
  ["reduce-O3", 0x7ffddb7afc90n, "InclusiveScanStep", "warp_scan_shfl.cuh"],
  ["reduce", 0x7ffddb7e87f0n, "ThreadScanExclusive", "thread_scan.cuh"],
] as const) {
  test(`a fault in an inlined function names it and the calls to it, in the dump ${dump}`, async (t) => {
    const session = await open(t, new EditedDump(dump).withFaultAt(14, address));
    const { place, inlinedAt } = await faultOf(session);
    assert.match(place.function, new RegExp(`::${callee}\\b`));
    assert.ok(place.path.endsWith(file) && place.line < inlinedAt[0].line, JSON.stringify([place, inlinedAt]));
    const top = await session.top();
    assert.deepEqual([top.name.includes(callee), top.line], [true, place.line]);
    assert.deepEqual(inlinedAt.at(-1), {
      function: "reduce",
      path: "/src/collectives.cu",
      line: lineOf("collectives.cu", "scan"),
    });
    assert.match(inlinedAt.at(-2).function, /BlockScan<.*>::ExclusiveSum/);
    assert.match(session.stop.text, /\n {2}inlined at collectives\.cu:25 in reduce\nA thread read/);
  });
}

test("the driver's word that a warp is held settles what the code leaves open", async (t) => {
  const rowsOf = async (dump) => {
    const { locations } = await (await open(t, dump)).request("cuda/locations");
    return locations.map(({ line, threads, waiting }) => [line, threads, waiting]);
  };
  // The second warp is moved past the first, as in a loop that is laid out after its barrier.
  const ahead = () => new EditedDump("hang").withLanesAt((pc) => (pc === 0x7ffddb7ada70n ? pc : 0x7ffddb7adaa0n));
  assert.deepEqual(await rowsOf(ahead()), [
    [35, 64, 0],
    [36, 64, 0],
  ]);
  const firstWarp = (slot) => (slot === 0 ? BARRIER_SCOPE.block : BARRIER_SCOPE.none);
  assert.deepEqual(await rowsOf(ahead().withBarriers(firstWarp)), [
    [34, 64, 64],
    [36, 64, 0],
  ]);
  // A dump has that word for a whole warp, the spinning lane included.
  const all = new EditedDump("hang").withBarriers(() => BARRIER_SCOPE.block);
  assert.deepEqual(await rowsOf(all), [
    [32, 2, 0],
    [34, 126, 126],
  ]);
});
