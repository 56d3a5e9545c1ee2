/** What the hook must make of frames.py, on the stand-in driver. */
import assert from "node:assert/strict";
import { basename, join } from "node:path";
import { DebugSession } from "./debugSession";
import { lineOf } from "./programs";
import { DRIVER, DRIVER_SOURCES, driverEnvironment } from "./standInDriver";

const SCRIPT = join(DRIVER_SOURCES, "frames.py");
const at = (tag) => `frames.py:${lineOf(SCRIPT, tag)}`;
const CALL = `standin.py:${lineOf(join(DRIVER_SOURCES, "standin.py"), "call")}`;
export const placesOf = (frames) =>
  frames.filter(({ isUserCode }) => isUserCode).map(({ path, line }) => `${basename(path)}:${line}`);

export function stopAfterLaunches(t, program) {
  const env = { ...driverEnvironment(), IS_QUIET: "1", PYTHONDONTWRITEBYTECODE: "1" };
  return DebugSession.launchAndStop(t, { program, args: [SCRIPT], env }, { [DRIVER]: ["synchronize"] });
}

export async function checkPythonFrames(t, program) {
  const session = await stopAfterLaunches(t, program);
  const stackOf = (launch) => session.request("cuda/launchStack", { launch });
  const { frames } = await stackOf(1);
  assert.deepEqual(placesOf(frames), [CALL, at("generator"), at("forward"), at("first")]);
  assert.match(frames.map((frame) => frame.function).join(), /<lambda>,(Model.)?layers,(Model.)?forward,<module>$/);
  assert.deepEqual((await stackOf(2)).frames.at(-2), {
    ...{ function: "größe_模型_𠀀", path: SCRIPT, line: lineOf(SCRIPT, "unicode"), isUserCode: true },
  });
  for (const number of [0, 1, 2])
    assert.equal(placesOf((await stackOf(3 + number)).frames)[1], `cell${number}.py:${number + 1}`);

  const inThread = (await stackOf(6)).frames;
  assert.deepEqual([placesOf(inThread), basename(inThread.at(-1).path)], [[CALL], "threading.py"]);
  const deep = await stackOf(7);
  assert.deepEqual([placesOf(deep.frames).length, deep.gap], [100, "Outer frames were not kept"]);
  const { isGraph, lastOfPython } = await stackOf(9);
  assert.deepEqual([isGraph, lastOfPython.launch, placesOf(lastOfPython.frames)], [true, 8, [CALL, at("backward")]]);
  assert.deepEqual(placesOf((await stackOf(309)).frames), [CALL, at("hot")]);

  const { launches } = await session.request("cuda/launches", { count: 1 });
  assert.equal(placesOf([{ ...launches[0].callSite, isUserCode: true }])[0], CALL);
  assert.equal(await session.finish(), 0);
}
