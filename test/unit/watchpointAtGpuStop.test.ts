import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { test } from "node:test";
import { setImmediate as turn } from "node:timers/promises";
import { Gdb } from "../../src/gdb/gdb";
import { SAME_PATHS } from "../../src/protocol/pathMap";
import { Binder } from "../../src/session/breakpoints/binder";
import { BreakpointList } from "../../src/session/breakpoints/list";
import { Scheduler } from "../../src/session/scheduler";

const FOCUS = 'CudaFocus={device="0",sm="0",warp="0",lane="0",kernel="0",blockIdx="(0,0,0)",threadIdx="(0,0,0)"}';

/** The two events coincide only by chance, so a stand-in sends the records that cuda-gdb sent on an H100. */
async function afterScopeEnds(place) {
  const [stdin, stdout] = [new PassThrough(), new PassThrough()];
  let number = 0;
  createInterface(stdin).on("line", (line) =>
    stdout.write(`${parseInt(line)}^done${line.includes("-break-watch") ? `,wpt={number="${++number}"}` : ""}\n`),
  );
  const list = new BreakpointList();
  const gdb = new Gdb({ stdin, stdout }, SAME_PATHS);
  const binder = new Binder(
    { news: gdb, scheduler: new Scheduler(gdb), symbols: {}, live: true } as any,
    list,
    undefined,
    { assessed() {}, removed() {} },
  );
  const tiedTo = { thread: 1, callers: 0, variable: "count" };
  list.replace("data", [{ target: { kind: "data", pointerType: "int *", address: "0x10", access: "write", tiedTo } }]);
  await binder.sync(gdb);
  stdout.write(`*stopped,reason="watchpoint-scope",wpnum="1",${place}\n=breakpoint-deleted,id="1"\n`);
  await turn();
  await binder.restoreTied(gdb);
  return { listed: list.all.length, bound: binder.bindings.map(({ number }) => number) };
}

test("a watchpoint that cuda-gdb drops at a GPU stop is set again, and one whose frame has gone is not", async () => {
  assert.deepEqual(await afterScopeEnds(`${FOCUS},reason="breakpoint-hit",bkptno="2"`), { listed: 1, bound: [2] });
  assert.deepEqual(await afterScopeEnds('thread-id="1"'), { listed: 0, bound: [] });
});
