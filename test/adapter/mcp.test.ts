// `lanewise mcp` through the SDK's own client, on a host program and on dumps.
import assert from "node:assert/strict";
import { resolve } from "node:path";
import { test } from "node:test";
import { arraySummary } from "../../src/mcp/summaries";
import { elementStatistics } from "../../src/protocol/elements";
import { Leftovers } from "../support/leftovers";
import { compile, lineOf } from "../support/programs";
import { connectAgent } from "../support/unattended";

const program = compile("host.cpp");
const dump = (name) => ({ path: resolve(`test/fixtures/dumps/${name}.nvcudmp.xz`) });

test("an agent stops, reads, steps, types and pauses, and the session ends with the client", async (t) => {
  const leftovers = new Leftovers(t);
  const { client, call, refusal } = await connectAgent(t, { env: leftovers.env });
  const { tools } = await client.listTools();
  assert.deepEqual(
    tools.filter(({ annotations }) => annotations.destructiveHint).map(({ name }) => name),
    ["start", "run"],
  );
  assert.match(await refusal("evaluate", { expressions: ["1"] }), /Call "start" or "open_dump" first/);
  assert.match(await refusal("start", { program, breakpoints: ["host.cpp"] }), /Write FILE:LINE/);

  const breakpoints = [`host.cpp:${lineOf("host.cpp", "add")} if amount == 3`];
  assert.match(
    await call("start", { program, args: ["loop"], breakpoints }),
    /^Stopped: breakpoint at host\.cpp:\d+ in add[^]*amount = 3/,
  );
  const values = await call("evaluate", { expressions: ["amount * 2", "amount = 9", "add(1, 1)", "amount"] });
  assert.match(values, /^amount \* 2 = 6\namount = 9 = <.*>\nadd\(1, 1\) = <.*>\namount = 3$/);
  assert.equal(await call("evaluate", { expressions: ["i"], frame: 1 }), "i = 3");
  assert.match(await refusal("evaluate", { expressions: ["i"], frame: 9 }), /no frame 9/);
  assert.match(await call("run", { action: "out" }), /^Stopped: step at host\.cpp:\d+ in loop/);
  assert.equal(await call("set_breakpoints"), "None is set.");
  assert.match(await call("run"), /^The program exited with code \d+/);
  assert.match(await refusal("run"), /has ended/);

  assert.match(await call("start", { program, args: ["ask"], seconds: 0.5 }), /^Still running/);
  assert.match(await refusal("evaluate", { expressions: ["1"] }), /"wait" or "pause"/);
  assert.match(await call("run", { action: "wait", input: "Grace" }), /exited with code 0[^]*hello Grace/);
  const flood = await call("start", { program, args: ["print"] });
  assert.match(flood, /earlier characters are left out[^]*é19999\nno newline/);
  assert.ok(flood.length < 2500);

  await call("start", { program, args: ["spin"], seconds: 0.1 });
  assert.match(await call("run", { action: "pause" }), /^Stopped: pause/);
  await client.close();
  await leftovers.assertNone();
});

test("an agent reads a dump's threads and arrays, and has faults and hangs explained", async (t) => {
  const { call, refusal } = await connectAgent(t);
  assert.match(
    await call("open_dump", dump("tiles")),
    /tiles\.cu:15 in scale: tiles, block \(2,0,0\) thread \(1,0,0\)[^]*v = 1056/,
  );
  assert.match(
    await call("focus", { place: "block 3 warp 1 lane 4" }),
    /block \(3,0,0\) thread \(4,2,0\)[^]*gid = 804/,
  );
  const spread = await call("read_across", { expression: "1.0 / (tid - 7)", scope: "block" });
  assert.match(
    spread,
    /^256 threads of block \(3,0,0\), read in tiles: min -1, max inf\n {2}inf in 1: \(7,0,0\)\n[^]*… 248 more values$/,
  );
  assert.match(
    await call("read_across", { expression: "blockIdx.x == 0 && gid == 77", scope: "gpu" }),
    /^True in 1 of 1024[^]*block \(0,0,0\) thread \(13,4,0\)$/,
  );
  assert.match(
    await call("summarize_array", { expression: "in", shape: "(32, 32)" }),
    /^32 × 32 float in global memory\nmin 0 at \[0\]\[0\], max 1023 at \[31\]\[31\], mean 511\.5\n0 NaN/,
  );
  assert.match(await refusal("summarize_array", { expression: "in" }), /Give a shape/);
  assert.match(await refusal("run"), /A dump is a snapshot/);

  assert.match(await call("open_dump", dump("bounds")), /Warp Illegal Address at faults\.cu:7 in store/);
  await call("open_dump", dump("hang"));
  assert.match(
    await call("explain"),
    /^126 threads wait at the barrier at faults\.cu:34[^]*\n0 hang +2 +0 +\S+faults\.cu:32/,
  );
  assert.match(await call("doctor", { program }), /host holds no GPU code/);
  assert.equal(await call("end"), "Ended.");
});

test("a million numbers are a few lines, which say where the odd ones are", () => {
  const elements = new Float32Array(1 << 20).fill(0.1);
  [elements[777777], elements[5], elements[1030]] = [NaN, -Infinity, 0.7];
  const described = {
    shape: [1024, 1024],
    elementType: "float",
    space: "global",
    statistics: elementStatistics(elements, "float"),
  };
  assert.match(
    arraySummary(described as never, Buffer.from(elements.buffer)),
    /min 0\.1 at \[0\]\[0\], max 0\.7 at \[1\]\[6\].*\n1 NaN at \[759\]\[561\]\n1 infinite at \[0\]\[5\]\nfirst: [^\n]{0,80}$/,
  );
});
