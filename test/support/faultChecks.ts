/** What the modes of faults.cu must lead to. The same checks run on their dumps and on a live GPU. */
import assert from "node:assert/strict";
import { assertIncludes, ownFrames, valuesOf } from "./debugSession";
import { lineOf } from "./programs";

const line = (tag) => lineOf("faults.cu", tag);
const exceptionOf = (session) => session.request("exceptionInfo", { threadId: session.stop.threadId });

export const FAULT_CHECKS = {
  async bounds(session) {
    assertIncludes(session.stop, { reason: "exception", description: "Warp Illegal Address" });
    const { exceptionId, description } = await exceptionOf(session);
    assert.equal(exceptionId, "Warp Illegal Address");
    assert.match(description, /at faults\.cu:7 in store\.\n.*not in any GPU allocation/);
    assert.match(
      description,
      /Kernel bounds, block \(1,0,0\), warp 1: one or more of threads \(32,0,0\) to \(63,0,0\)/,
    );
    assert.match(description, /ran on to faults\.cu:17 in bounds[^]*Usual causes[^]*memcheck/);
    assertIncludes((await session.request("cuda/diagnosis")).fault, { thread: undefined, memcheckHelps: true });

    const [faulting, stopped] = await session.frames();
    assert.deepEqual(
      [faulting.name, faulting.line, stopped.name, stopped.line],
      ["store [faulted here]", line("wild-store"), "bounds", 17],
    );
    const paged = await session.request("stackTrace", { threadId: session.stop.threadId, startFrame: 1, levels: 19 });
    assert.deepEqual(
      [ownFrames(paged.stackFrames).map(({ name }) => name), paged.totalFrames],
      [["bounds"], 2 + (await session.launchFrames()).length],
    );
    const [borrowed] = (await session.request("scopes", { frameId: faulting.id })).scopes;
    assert.equal(borrowed.name, "Locals (of faults.cu:17 in bounds, where the warp stopped)");
    const hover = { expression: "at", frameId: faulting.id, context: "hover" };
    assert.match(await session.refusal("evaluate", hover), /has left this line/);
    assert.equal((await session.locals(stopped)).idx.value, "96");

    const { matches } = await session.request("cuda/find", { predicate: "at > 1000" });
    assert.deepEqual(
      matches.map(({ block, thread }) => [block[0], thread[0]]),
      [[1, 37]],
    );
    await session.focus("thread 37");
    assert.match(
      await session.refusal("evaluate", { expression: "data[at]" }),
      /cannot be read|Cannot access|not in this dump/,
    );
  },

  async misaligned(session) {
    assert.match(
      (await exceptionOf(session)).description,
      /^Warp Misaligned Address at faults\.cu:20 in misaligned\.\n.*multiple of/,
    );
    assert.equal((await session.top()).line, line("misaligned"));
  },

  async assert(session) {
    const { description } = await exceptionOf(session);
    assert.match(description, /Assertion failed: idx != 70\nKernel asserts, block \(1,0,0\) thread \(6,0,0\)\./);
    assert.deepEqual(
      (await session.frames()).map(({ name, line }) => [name, line]),
      [["asserts", line("assert")]],
    );
    // cuda-gdb gives 0 for idx here, which is 70.
    const lost = /idx is lost: __assert_fail has reused its register/;
    const locals = valuesOf(await session.locals());
    assert.match(locals.idx, lost);
    assert.match(locals.data, /^0x7/);
    assert.match(await session.refusal("evaluate", { expression: "data[idx]" }), lost);
    assert.match((await session.request("cuda/across", { expression: "idx" })).values[6].error, lost);
    assert.equal(await session.type("blockIdx.x * blockDim.x + threadIdx.x"), "70");
  },

  async hang(session) {
    const said = `126 threads wait at the barrier at faults.cu:34 in hang. 2 have not arrived:
  2 at faults.cu:${line("spin")}: block (0,0,0) thread (33,0,0), block (1,0,0) thread (33,0,0)`;
    await session.printed(/not arrived/, "console");
    assert.ok(session.output("console").includes(said), session.output("console"));
    assert.deepEqual([session.stop.reason, await session.type("cuda why")], ["pause", said]);
    await session.type("cuda straggler");
    assert.deepEqual([(await session.top()).line, await session.value("threadIdx.x")], [line("spin"), "33"]);
    assert.match(await session.refusal("exceptionInfo", { threadId: 1 }), /did not stop at an exception/);
  },
};
