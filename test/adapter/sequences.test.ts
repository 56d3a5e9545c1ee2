/** Random requests on the tiles dump, many at once. Each answer is checked against what tiles.cu must hold. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertIncludes, DebugSession, valuesOf } from "../support/debugSession";
import { fc, runs } from "../support/seeded";
import { transposed } from "../support/tilesChecks";

const xy = (tid) => [tid % 16, tid >> 4];
const threadAt = (tid) => [...xy(tid), 0];
const range = (length, first = 0) => Array.from({ length }, (_, index) => first + index);
const floats = (bytes) => Array.from(new Float32Array(Uint8Array.from(bytes).buffer));
const loaded = ({ block, tid }) => transposed(block, ...(xy(tid) as [number, number]));

/** In the kernel's frame, by thread and an index below 256. Odd threads are inside `scale`, and even ones wait. */
const KERNEL = {
  tid: ({ tid }) => tid,
  gid: ({ block, tid }) => block * 256 + tid,
  v: loaded,
  h: ({ tid }) => 1.5 + tid,
  b: ({ tid }) => tid / 4,
  q: () => 2,
  "p.id": ({ block, tid }) => block * 256 + tid,
  "p.pos.z": ({ tid }) => tid,
  "local[# % 4]": ({ tid }, index) => tid + (index % 4),
  "((int*)local)[# % 4]": ({ tid }, index) => tid + (index % 4),
  "tile[# / 16][# % 16]": ({ block }, index) => block * 256 + index,
  "((float*)tile)[#]": ({ block }, index) => block * 256 + index,
  "dyn[#]": (_, index) => index * 2,
  "in[gid ^ #]": ({ block, tid }, index) => (block * 256 + tid) ^ index,
  "*(int*)&p.id + counter": ({ block, tid }) => block * 256 + tid + 7,
  "blockIdx.x * 1000 + threadIdx.y": ({ block, tid }) => block * 1000 + (tid >> 4),
};
const SCALE = { k: ({ tid }) => tid, v: (at) => loaded(at) * ((at.tid & 3) + 1) };

function choose({ inScale }, { pick, index }) {
  const known = Object.entries<any>(inScale ? SCALE : KERNEL);
  const [text, valueAt] = known[pick % known.length];
  return { expression: text.replaceAll("#", index), valueAt: (at) => valueAt(at, index) };
}

/** Floats print with enough digits to read back, and bfloat16 with only enough for itself. */
function assertNumber(text, expected, what) {
  const tolerance = what === "b" ? expected / 256 : what === "h" ? expected / 2048 : 0;
  assert.ok(Math.abs(Number(text) - expected) <= tolerance, `${what} is ${text}, and should be ${expected}`);
}

/** Each takes a frame that was fetched under any earlier focus, and some random numbers. */
const READS = {
  async evaluate(session, frame, dice) {
    const { expression, valueAt } = choose(frame, dice);
    const context = ["watch", "hover", "repl", "clipboard"][dice.index % 4];
    assertNumber((await session.watch(expression, frame, { context })).result, valueAt(frame), expression);
  },
  async hex(session, frame) {
    const { result } = await session.watch(frame.inScale ? "k" : "tid", frame, { format: { hex: true } });
    assert.equal(result, `0x${frame.tid.toString(16)}`);
  },
  async locals(session, frame) {
    const locals = await session.locals(frame);
    const names = frame.inScale ? ["k", "v"] : ["tid", "gid", "v", "h", "b", "q"];
    for (const name of names) assertNumber(locals[name].value, (frame.inScale ? SCALE : KERNEL)[name](frame), name);
  },
  async coordinates(session, frame) {
    const shown = valuesOf(await session.children(await session.scope("CUDA", frame)));
    const { block, tid } = frame;
    assertIncludes(shown, { blockIdx: `(${block},0,0)`, threadIdx: `(${threadAt(tid)})`, lane: `${tid % 32}` });
  },
  async children(session, { kernelFrame: frame }, { pick, index }) {
    const [row, start] = [pick % 16, index % 16];
    const [, rowValue] = Object.entries(await session.children(await session.watch("tile", frame)))[row];
    const page = await session.children(rowValue, { filter: "indexed", start, count: 3 });
    const expected = range(Math.min(3, 16 - start), start).map((x) => [
      `[${x}]`,
      `${frame.block * 256 + row * 16 + x}`,
    ]);
    assert.deepEqual(Object.entries(valuesOf(page)), expected);
    assert.equal((await session.children(await session.watch("p", frame))).id.value, `${KERNEL.gid(frame)}`);
  },
  async memory(session, { kernelFrame: frame }, { pick, index }) {
    const [name, first] = pick & 1 ? ["tile", frame.block * 256] : ["in", 0];
    const count = 1 + (pick % (256 - index));
    const bytes = await session.bytes((await session.watch(name, frame)).memoryReference, count * 4, index * 4);
    assert.deepEqual(floats(bytes), range(count, first + index));
  },
  async ownMemory(session, { kernelFrame: frame }) {
    const bytes = await session.bytes((await session.watch("local", frame)).memoryReference, 16);
    assert.deepEqual(Array.from(new Int32Array(Uint8Array.from(bytes).buffer)), range(4, frame.tid));
  },
  async array(session, frame, { pick }) {
    const columns = 1 + (pick % 16);
    const request = { expression: "tile", frameId: frame.id, shape: [16, columns], pitch: 64 };
    const { data } = await session.request("cuda/array", request);
    const expected = range(16).flatMap((row) => range(columns, frame.block * 256 + row * 16));
    assert.deepEqual(floats(Buffer.from(data, "base64")), expected);
  },
  async across(session, frame, dice) {
    const { expression, valueAt } = choose(frame, dice);
    const { values } = await session.request("cuda/across", { expression, frameId: frame.id, scope: "warp" });
    const tids = range(32, frame.tid & ~31);
    assert.deepEqual(
      values.map(({ thread }) => thread),
      tids.map(threadAt),
    );
    for (const [lane, tid] of tids.entries()) {
      const expected = valueAt({ block: frame.block, tid });
      if (tid % 2 === 0 && frame.inScale) assert.equal(values[lane].value, undefined);
      else assertNumber(values[lane].value, expected, expression);
    }
  },
  async find(session, { block }, { index }) {
    const predicate = `blockIdx.x == ${block} && threadIdx.y == ${index >> 4} && p.id == ${block * 256 + index}`;
    const { matches } = await session.request("cuda/find", { predicate });
    assert.deepEqual(matches, [{ device: 0, kernel: 0, block: [block, 0, 0], thread: threadAt(index) }]);
  },
  async lanes(session, { block, tid }) {
    const { lanes } = await session.request("cuda/lanes", { kernel: 0, block: [block, 0, 0], index: tid >> 5 });
    assertIncludes(lanes[tid % 32], { thread: threadAt(tid), ...(tid & 1 && { state: "active", line: 15 }) });
  },
  async debuggerCommand(session, frame) {
    assert.equal(await session.type(`-exec output ${frame.inScale ? "k" : "tid"}`, frame), `${frame.tid}`);
  },
  async refused(session, frame, { pick }) {
    const [command, args] = [
      ["evaluate", { expression: "nothing", frameId: frame.id, format: { hex: true } }],
      ["evaluate", { expression: "*(int*)8", frameId: frame.id }],
      ["cuda/focus", { focus: "block 9" }],
      ["continue", { threadId: session.stop.threadId }],
    ][pick % 4];
    await session.refusal(command, args);
  },
};

const FOCUS_CHANGES = {
  request: (session, text) => session.focus(text),
  console: (session, text) => session.type(`cuda ${text}`),
};

const dice = fc.record({ frame: fc.nat(), pick: fc.nat(999), index: fc.nat(255) });
const round = fc.record({
  how: fc.constantFrom(...Object.keys(FOCUS_CHANGES)),
  to: fc.record({ block: fc.nat(3), tid: fc.nat(255) }),
  reads: fc.array(fc.tuple(fc.constantFrom(...Object.keys(READS)), dice), { minLength: 1, maxLength: 10 }),
});

test("random and concurrent requests all get the values that the program holds", async (t) => {
  const session = await DebugSession.openDump(t, "tiles");
  const frames = [];
  async function moveFocus(how, to) {
    await FOCUS_CHANGES[how](session, `block ${to.block} thread (${xy(to.tid)})`);
    const stack = await session.frames();
    assert.deepEqual(
      stack.map(({ name }) => name),
      to.tid & 1 ? ["scale", "tiles"] : ["tiles"],
    );
    const kernelFrame = { ...to, id: stack.at(-1).id };
    frames.push(...stack.map(({ id, name }) => ({ ...to, id, inScale: name === "scale", kernelFrame })));
  }
  await moveFocus("request", { block: 2, tid: 1 });
  // Not shrunk, since a round depends on the session that those before it have left. The seed repeats them all.
  for (const [number, { how, to, reads }] of fc.sample(round, { ...runs(40), unbiased: true }).entries()) {
    const reading = reads.map(async ([name, dice]) => {
      const frame = frames[dice.frame % frames.length];
      await READS[name](session, frame, dice).catch((cause) => {
        throw new Error(`Round ${number}: ${name} ${JSON.stringify([frame, dice])}`, { cause });
      });
    });
    await Promise.all([...reading, moveFocus(how, to)]);
    assertIncludes(await session.focus(), { block: [to.block, 0, 0], thread: threadAt(to.tid) });
  }
});
