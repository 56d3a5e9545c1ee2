import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { compile, statusOf } from "../support/programs";
import { editorTest } from "./support/suite";
import { eventually, shows, textsOf } from "./support/workbench";

editorTest("two attached ranks stop apart, and the status bar and variables follow the active one", async (ui) => {
  const program = compile("rank.cpp");
  const ranks = [80, 81].map((rank) => spawn(program, { env: { OMPI_COMM_WORLD_RANK: String(rank) } }));
  try {
    await ui.showOnly("Variables", "Call Stack");
    for (const rank of [80, 81]) {
      await ui.command("Lanewise: Attach to a Process");
      await shows(ui.quickRows, new RegExp(`rank ${rank}`));
      await ui.answer("Attach to a Process", `rank (rank ${rank})`);
      if (rank === 81) await ui.selectSession("rank (rank 81)");
      await shows(ui.variables, new RegExp(`^rank = ${rank}$`));
    }
    await ui.command("Debug: Continue");
    // After a moment VS Code turns to the session that is still stopped.
    await shows(ui.variables, /^rank = 80$/);
    await ui.selectSession("rank (rank 81)");
    await shows(ui.focusItem, /Running/);
    await ui.selectSession("rank (rank 80)");
    await shows(ui.focusItem, /No kernel/);
    await shows(ui.variables, /^rank = 80$/);

    await ui.command("Debug: Disconnect");
    await eventually(() => assert.equal(statusOf(ranks[0]!.pid, "TracerPid"), "0"));
    assert.notEqual(statusOf(ranks[1]!.pid, "TracerPid"), "0");
    await shows(ui.focusItem, /Running/);
  } finally {
    for (const rank of ranks) rank.kill("SIGKILL");
  }
});

editorTest("with two dumps open, every view shows the active one", async (ui) => {
  await ui.openDump("tiles");
  await ui.command("Lanewise: Find a Thread");
  await ui.answer("Find a Thread", "threadIdx.x == 7 && threadIdx.y == 9");
  await shows(ui.pane("Found Threads"), /True in 4 of 1,024/);
  await ui.command("Lanewise: Add to Lane Watch");
  await ui.answer("Add to Lane Watch", "blockDim.x");
  const lanes = (await ui.webview(".chooser")).locator(".cell");
  await shows(lanes, /^16$/);

  await ui.start("hang");
  await ui.selectSession("hang");
  await ui.showOnly("Where Is Everyone", "GPU", "Found Threads");
  await shows(ui.rows("Where Is Everyone"), /^Line 32: 2 threads/);
  await shows(ui.rows("GPU"), /<<<2, 64>>>/);
  await shows(lanes, /^64$/);
  await shows(ui.pane("Found Threads"), /Nothing has been searched for in this debug session/);
  await eventually(async () => assert.match((await ui.annotations())[32]!, /◂ 2 threads/));

  await ui.selectSession("tiles");
  await shows(ui.rows("GPU"), /^tiles ?<<<4, 16×16>>>/);
  await shows(ui.rows("Where Is Everyone"), /tiles\.cu/);
  assert.doesNotMatch((await textsOf(ui.rows("Where Is Everyone"))).join(), /faults\.cu/);
  await shows(lanes, /^16$/);
  await ui.revealing(() => ui.rows("Found Threads").filter({ hasText: "block (0,0,0)" }).click());
  await shows(ui.focusItem, /block \(0,0,0\) thread \(7,9,0\)/);

  await ui.command("Debug: Stop");
  await shows(ui.rows("GPU"), /<<<2, 64>>>/);
  await shows(lanes, /^64$/);
  await ui.command("Lanewise: Remove All from Lane Watch");
  await ui.command("Notifications: Clear All Notifications");
});
