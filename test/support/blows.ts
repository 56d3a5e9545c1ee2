/** The ways in which a party to a session can end. */
import assert from "node:assert/strict";

/** Waits for the end of the session, which must say why, and goes on to disconnect as an editor does. */
async function assertEndIsTold({ session, open, leftovers }, cause, hasBegun = true) {
  const failures = (await Promise.all(open)).map(({ message }) => message);
  if (hasBegun) await session.event("terminated");
  assert.match([session.output("important"), session.output("console"), ...failures].join("\n"), cause);
  await leftovers.assertNone(({ pid }) => pid === session.process.pid);
  for (const command of ["threads", "continue", "evaluate", "pause"]) await session.send(command, { expression: "1" });
  await session.request("disconnect");
  assert.equal(session.events("terminated").length, hasBegun ? 1 : 0);
}

/** Each takes `{ session, open, leftovers }`, where `open` holds the requests still unanswered. */
export const BLOWS = {
  async "the debugger is killed"(scene, state) {
    process.kill(scene.leftovers.processes.find(({ command }) => command.includes("--interpreter")).pid, "SIGKILL");
    await assertEndIsTold(scene, /debugger ended unexpectedly \(SIGKILL\)/, state !== "launching");
  },
  async "the program is killed"(scene, state) {
    process.kill(scene.session.events("process")[0].systemProcessId, "SIGKILL");
    if (state === "stopped" || state === "reading") {
      await Promise.all(scene.open);
      await scene.session.send("continue", { threadId: 1 });
    }
    await assertEndIsTold(scene, /SIGKILL/);
  },
  async "the user stops"({ session, open }) {
    await session.request("disconnect");
    await Promise.all(open);
  },
  "the client dies"({ session, open }) {
    void Promise.allSettled(open);
    for (const pipe of [session.process.stdin, session.process.stdout]) pipe.destroy();
  },
  "the adapter is killed": ({ session, open }) => {
    void Promise.allSettled(open);
    session.process.kill("SIGKILL");
  },
};
