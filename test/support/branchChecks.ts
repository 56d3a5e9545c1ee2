import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { valuesOf, type DebugSession } from "./debugSession";
import { PROGRAMS } from "./programs";

/** For branches.cu with every block parked. */
export async function checkParkedBranches(session: DebugSession) {
  const parks = [...readFileSync(join(PROGRAMS, "branches.cu"), "utf8").matchAll(/park\((\d)\);\s+\/\/ ([^@\n]*)/g)];
  assert.equal(parks.length, 8);
  for (const [, block, comment] of parks) {
    const { threadId } = await session.focus(`block ${block} thread 0`);
    const frames = await session.frames(threadId);
    const frame = frames[frames.findIndex(({ name }) => name === "park") + 1];
    const locals = valuesOf(await session.locals(frame));
    const expected = comment
      .trim()
      .split(" ")
      .map((each) => each.split("="));
    const shown = await Promise.all(
      expected.map(async ([name]) => [name, locals[name] ?? (await session.value(name, frame))]),
    );
    assert.deepEqual([block, shown], [block, expected]);
  }
}
