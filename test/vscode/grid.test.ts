import assert from "node:assert/strict";
import { editorTest } from "./support/suite";
import { eventually, shows, textsOf } from "./support/workbench";

editorTest("Where Is Everyone shows two threads spinning while 126 wait", async (ui) => {
  await ui.openDump("hang");
  await ui.showOnly("Where Is Everyone", "Variables");
  const rows = ui.rows("Where Is Everyone");
  await shows(rows, /^Line 32: 2 threads ?faults\.cu/);
  await eventually(async () => {
    const waiting = (await textsOf(rows)).map((row) => Number(/(\d+) (threads )?at a barrier/.exec(row)?.[1] ?? 0));
    assert.equal(
      waiting.reduce((sum, count) => sum + count),
      126,
    );
  });
  await eventually(async () => assert.match((await ui.annotations())[32]!, /◂ 2 threads/));

  await rows.last().click();
  await eventually(async () => assert.doesNotMatch(await ui.focusItem.innerText(), /\(33,/));
  await rows.first().click();
  await shows(ui.focusItem, /thread \(33,0,0\)/);
  await rows.first().locator(".monaco-tl-twistie").click();
  await ui.revealing(() => rows.filter({ hasText: "block (1,0,0) thread (33,0,0)" }).click());
  await shows(ui.focusItem, /block \(1,0,0\) thread \(33,0,0\)/);
  await ui.assertKeyboardIn(ui.pane("Where Is Everyone"));
  await ui.stop();
  await eventually(async () => assert.deepEqual(await ui.annotations(), {}));
});

editorTest("the GPU view reads nothing while hidden, then opens down to lanes, filters and focuses", async (ui) => {
  await ui.openDump("tiles");
  await ui.showOnly("Variables");
  const before = ui.requestCount("cuda/kernels");
  await ui.revealing(() => ui.command("Lanewise: Previous Block"));
  await shows(ui.focusItem, /block \(1,0,0\)/);
  await shows(ui.variables, /^v = /);
  assert.equal(ui.requestCount("cuda/kernels"), before);

  await ui.showOnly("GPU");
  const rows = ui.rows("GPU");
  // Until the view has read, VS Code shows the rows that it had when it was hidden.
  await shows(rows.locator(".highlight"), /^Block \(1,0,0\)\nWarp 0$/);
  await eventually(() => assert.ok(ui.requestCount("cuda/kernels") > before));
  await shows(rows, /^Device 0.*H100/);
  await shows(rows, /^tiles ?<<<4, 16×16>>> · 4 of 4 blocks resident/);
  await rows.filter({ hasText: "Warp 1" }).click();
  await ui.revealing(() => rows.filter({ hasText: "Lane 4" }).click());
  await shows(ui.focusItem, /block \(1,0,0\) thread \(4,2,0\)/);

  await ui.command("Lanewise: Filter the GPU View");
  await ui.answer("Filter", "block 1 warp 1 lane 0..3 divergent");
  await eventually(async () => {
    const labels = await textsOf(rows.locator(".label-name"));
    assert.deepEqual(labels, ["Device 0", "tiles", "Block (1,0,0)", "Warp 1", "Lane 0", "Lane 2"]);
  });
  await ui.command("Lanewise: Clear the GPU View's Filter");
  await shows(rows, /^Block \(0,0,0\)/);
  await ui.command("Lanewise: Filter the GPU View");
  await ui.answer("Filter", "block 1 line 1");
  await shows(ui.pane("GPU"), /No resident thread fits the filter/);
});

editorTest("the GPU view shows a cluster's size, whatever an earlier session's filter", async (ui) => {
  await ui.openDump("cluster");
  await ui.showOnly("GPU");
  await shows(ui.rows("GPU"), /^clustered ?<<<4, 32>>> · cluster 2 /);
});

editorTest("Find a Thread lists the matches and jumps to them", async (ui) => {
  await ui.openDump("tiles");
  await ui.command("Lanewise: Find a Thread");
  // The box outlasts a visit to the source, as for copying a name.
  await shows(ui.page.locator(".quick-input-title"), /Find a Thread/);
  await ui.page.locator(".editor-instance .view-lines").click();
  await ui.assertKeyboardIn(ui.page.locator(".editor-instance"));
  await ui.answer("Find a Thread", "threadIdx.x == 7 && threadIdx.y == 9");
  await shows(ui.pane("Found Threads"), /True in 4 of 1,024 resident threads/);
  await ui.showOnly("Found Threads", "Variables");
  await ui.rows("Found Threads").filter({ hasText: "block (3,0,0)" }).click();
  await shows(ui.focusItem, /block \(3,0,0\) thread \(7,9,0\)/);
  await shows(ui.variables, /^k = 151$/);
  await shows(ui.rows("Found Threads"), /block \(0,0,0\) thread \(7,9,0\)/);
});

editorTest("registers are grouped, and the Disassembly view shows SASS", async (ui) => {
  await ui.openDump("tiles");
  await ui.showOnly("Variables");
  await ui.variables.filter({ hasText: /^Registers/ }).click();
  await shows(ui.variables, /^Predicate/);
  await ui.variables.filter({ hasText: /^General(?!,)/ }).click();
  await shows(ui.variables, /^R0 = /);
  await ui.showOnly("Call Stack");
  await ui.contextMenu(ui.page.locator(".debug-call-stack .stack-frame").first(), "Open Disassembly View");
  await shows(ui.page.locator(".disassembly-view .monaco-list-row"), /FMUL R4, ?R0, ?R4/);
  await shows(ui.page.locator(".disassembly-view .monaco-list-row"), /return v;/);
});
