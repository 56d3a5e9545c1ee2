import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { DebugSession } from "../support/debugSession";
import { compile, lineOf, PROGRAMS } from "../support/programs";
import { keyOf, saveScene } from "../support/scene";

test("at a stop in a copy, the whole warp is there to be read", async (t) => {
  const [program, path, line] = [compile("drift.cu", ["-O3"]), join(PROGRAMS, "drift.cu"), lineOf("drift.cu", "store")];
  const answers = {};
  const ask = async (session, command, args = {}) =>
    (answers[keyOf(command, args)] = await session.request(command, args));
  const capturing = await DebugSession.launchAndStop(t, {
    program,
    capture: { expression: "v", path, line, launch: 3001 },
  });
  await ask(capturing, "cuda/captured");
  await capturing.finish();

  const session = await DebugSession.launchAndStop(t, { program }, { [path]: [{ line, condition: "v != v" }] });
  for (const { command, body } of session.messages.filter(({ type }) => type === "response"))
    answers[keyOf(command)] = body;
  for (const command of ["threads", "cuda/launches", "cuda/locations"]) await ask(session, command);
  const frameId = (await ask(session, "stackTrace", { threadId: session.stop.threadId })).stackFrames[0].id;
  const [{ variablesReference }] = (await ask(session, "scopes", { frameId })).scopes;
  for (const { name: expression } of (await ask(session, "variables", { variablesReference })).variables)
    await ask(session, "cuda/across", { expression, frameId });
  const { values } = answers[keyOf("cuda/across", { expression: "v" })];
  assert.deepEqual(
    values.map(({ value, state }) => `${state} ${/nan/.test(value)}`),
    values.map((_, lane) => `active ${lane === 17}`),
  );

  const events = [...session.messages, ...capturing.messages.filter(({ event }) => event === "cuda/captured")];
  const isShown = ({ event = "" }) => /^(cuda\/|stopped|breakpoint)/.test(event);
  if (process.env.LANEWISE_TEST_RECORD) saveScene({ answers, events: events.filter(isShown) });
});
