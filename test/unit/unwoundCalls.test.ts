/** The records are those of cuda-gdb 12.1 and gdb 13, which `npm test` does not run. */
import assert from "node:assert/strict";
import { PassThrough } from "node:stream";
import { test } from "node:test";
import { MiConnection } from "../../src/mi/connection";

const SIGNALLED = '*stopped,reason="signal-received",signal-name="SIGSEGV",thread-id="1"';
const failure = (then) =>
  `1^error,msg="The program being debugged was signaled while in a function called from GDB.\\nGDB ${then}."`;

async function hearDuringCommand(...records) {
  const [output, heard] = [new PassThrough(), []];
  const connection = new MiConnection(new PassThrough(), output).on("async", (name) => heard.push(name));
  const reply = connection.send("-data-evaluate-expression crash()").catch(({ message }) => heard.push(message));
  output.write(`${records.join("\n")}\n`);
  await reply;
  return heard.join(" | ");
}

test("the stop of a call that was unwound is dropped, and its error names the signal", async () => {
  const heard = await hearDuringCommand(SIGNALLED, failure("has restored the context to what it was before the call"));
  assert.match(heard, /^The program being debugged received signal SIGSEGV while in a function/);
});

test("any other stop by a signal is passed on, before the reply", async () => {
  assert.match(await hearDuringCommand(SIGNALLED, failure("remains in the frame")), /^stopped \| The program/);
  assert.equal(await hearDuringCommand(SIGNALLED, '*running,thread-id="all"', "1^done"), "stopped | running");
  const unrelated = failure("has restored the context");
  assert.match(await hearDuringCommand('*running,thread-id="all"', SIGNALLED, unrelated), /^running \| stopped \| /);
});
