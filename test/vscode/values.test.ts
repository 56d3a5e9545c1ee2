import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Frame } from "playwright-core";
import { editorTest } from "./support/suite";
import { eventually, shows, textsOf } from "./support/workbench";

async function watch(view: Frame, expression: string) {
  await view.getByLabel("Add an expression").fill(expression);
  await view.getByLabel("Add an expression").press("Enter");
}

const cell = (view: Frame, key: string) => view.locator(`.cell[data-key="${key}"]`);

editorTest("Lane Watch shows a warp and a block, focuses by click and key, and copies CSV", async (ui) => {
  await ui.openDump("tiles");
  await ui.showOnly("Variables", "Call Stack");
  await ui.focus("block 2 thread (1,0,0)");
  await shows(ui.variables, /^v = 1056$/);
  await ui.contextMenu(ui.variables.filter({ hasText: /^k/ }), "Add to Lane Watch");
  const view = await ui.webview(".chooser");
  await shows(cell(view, "k @ 3,0,0"), /^3$/);
  await shows(view.locator('.divergent.unreadable[data-key="k @ 2,0,0"]'), /^\?$/);
  await watch(view, "v + gid");
  await eventually(async () => assert.deepEqual(await textsOf(view.locator(".frame")), ["in scale", "in tiles"]));
  await view.getByLabel("Remove k").click();
  await view.getByLabel("Remove v + gid").click();

  await ui.selectFrame(/^tiles/);
  await shows(ui.variables, /^gid = 513$/);
  await eventually(async () => assert.match((await ui.annotations())[21]!, /tid: 0\.\.31/));
  const store = ui.page.locator(".view-line", { hasText: "out[gid]" });
  await ui.contextMenu(store, "Add to Lane Watch", "gid");
  const expected = Array.from({ length: 32 }, (_, lane) => String(512 + lane));
  await eventually(async () => assert.deepEqual(await textsOf(view.locator(".cell")), expected));

  await watch(view, "-tid");
  // Odd lanes are inside a call, and even ones are not.
  for (const lane of [2, 3]) {
    await ui.revealing(() => view.locator(`[aria-busy="false"] .cell[data-key="gid @ ${lane},0,0"]`).click());
    await shows(ui.variables, new RegExp(`^gid = ${512 + lane}$`));
    await shows(ui.selectedFrame, /^tiles/);
  }
  await view.locator('[aria-busy="false"] .focused[data-key="gid @ 3,0,0"]:focus').waitFor();
  await ui.assertKeyboardIn(ui.page.locator(".part.panel, iframe.webview").last());
  await ui.page.keyboard.press("Delete");
  await eventually(async () => assert.equal(await view.locator(".cell").count(), 32));
  assert.equal(await ui.page.locator(".tab.dirty").count(), 0);
  await view.getByLabel("Remove -tid").click();
  for (const expression of ["gid", "-tid"]) await watch(view, expression);
  await shows(cell(view, "-tid @ 5,0,0"), /^-5$/);
  await ui.command("Lanewise: Copy Lane Watch as CSV");
  await eventually(async () => {
    const lines = (await ui.page.evaluate(() => navigator.clipboard.readText())).split("\n");
    assert.match(lines[0]!, /,state,gid,'-tid$/);
    assert.equal(lines[6], "2,0,0,5,0,0,active,517,-5");
  });

  await view.getByRole("button", { name: "Block" }).click();
  await view.getByRole("button", { name: "Heat Map" }).click();
  await eventually(async () => assert.equal(await view.locator(".heat .cell").count(), 512));
  assert.equal(await view.locator(".heat").first().locator("tr:has(.cell)").count(), 16);
  await cell(view, "gid @ 4,3,0").click();
  await shows(ui.focusItem, /thread \(4,3,0\)/);
  await view.locator('[aria-busy="false"] .focused[data-key="gid @ 4,3,0"]').waitFor();
  await cell(view, "gid @ 4,3,0").press("ArrowDown");
  await shows(view.locator("footer"), /thread \(4,4,0\), lane 4, divergent: gid = 580/);
  await ui.page.keyboard.press("Enter");
  await shows(ui.variables, /^gid = 580$/);
  await view.locator('[aria-busy="false"] .focused[data-key="gid @ 4,4,0"]:focus').waitFor();
  await ui.page.keyboard.press("ArrowRight");
  await shows(view.locator("footer"), /thread \(5,4,0\)/);

  await view.getByRole("button", { name: "Warp" }).click();
  await view.getByRole("button", { name: "Table" }).click();
  await ui.command("Lanewise: Remove All from Lane Watch");
});

editorTest("Lane Watch marks exited lanes and infinities, shows markup as text, and rests while hidden", async (ui) => {
  await ui.openDump("early");
  await ui.command("Lanewise: Add to Lane Watch");
  await ui.answer("Add to Lane Watch", "1.0 / id");
  const view = await ui.webview(".chooser");
  await shows(cell(view, "1.0 / id @ 2,0,0"), /^0\.5$/);
  assert.equal(await view.locator(".cell.exited").count(), 8);
  assert.deepEqual(await textsOf(view.locator(".cell.infinite")), ["inf"]);
  await watch(view, "<b>id</b>");
  await shows(view.locator(".failure"), /^<b>id<\/b>.*syntax error/);

  await ui.command("View: Toggle Panel Visibility");
  await ui.page.locator(".part.panel").waitFor({ state: "hidden" });
  const before = ui.requestCount("1.0 / id");
  await ui.focus("lane 5");
  await shows(ui.variables, /^id = 5$/);
  await eventually(async () => assert.match((await ui.annotations())[34]!, /id: /));
  assert.ok(before > 0);
  assert.equal(ui.requestCount("1.0 / id"), before);
  await ui.command("Lanewise: Remove All from Lane Watch");
});

editorTest("the array viewer shows shared and global memory, follows the focus and saves .npy", async (ui) => {
  await ui.openDump("tiles");
  await ui.showOnly("Variables");
  await ui.focus("block 2 thread (0,0,0)");
  await shows(ui.variables, /^gid = 512$/);
  await ui.contextMenu(ui.variables.filter({ hasText: /^tile/ }), "View as Array");
  const view = await ui.webview("canvas");
  await shows(view.locator(".subject"), /16 × 16 float in shared memory/);
  await shows(view.locator(".statistics"), /min 512 ?max 767 mean 639\.5 0 NaN/);
  await view.locator("canvas").press("ArrowDown");
  await view.locator("canvas").press("ArrowDown");
  await shows(view.locator(".readout"), /^\[1\]\[0\] = 528$/);
  await ui.revealing(() => ui.command("Lanewise: Next Block"));
  await shows(view.locator(".readout"), /^\[1\]\[0\] = 784$/);

  const fill = async (field: string, text: string) => {
    await view.locator(`[name=${field}]`).fill(text);
    await view.locator(`[name=${field}]`).press("Enter");
  };
  await fill("expression", "in");
  await fill("shape", "100000, 100000");
  await shows(view.locator(".notice"), /64 MiB/);
  await fill("pitch", "16 * sizeof(float)");
  await fill("shape", "gridDim.x, 16, 2");
  await shows(view.locator(".subject"), /4 × 16 × 2 float in /);
  await view.getByLabel("Slice", { exact: true }).fill("2");
  await view.locator("canvas").press("ArrowDown");
  await shows(view.locator(".readout"), /^\[2\]\[0\]\[0\] = 512$/);

  await view.getByRole("button", { name: "Save .npy" }).click();
  await eventually(async () => assert.match(await ui.quickInput.inputValue(), /in\.npy$/));
  await ui.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await eventually(() => {
    const file = readFileSync(join(ui.folder, "in.npy"));
    assert.match(file.toString("latin1"), /'<f4'.*\(4, 16, 2,\)/);
    assert.equal(file.readFloatLE(file.length - 4), 1009);
  });

  await ui.stop();
  await shows(view.locator(".notice"), /No CUDA program is stopped/);
  assert.equal(await view.locator(".readout").innerText(), "");
});
