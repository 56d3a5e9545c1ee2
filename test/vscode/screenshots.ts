// The scenes of docs/images. `npm run screenshots` runs this.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator } from "playwright-core";
import { lineOf } from "../support/programs";
import { serveScene } from "../support/scene";
import { SCENARIOS } from "../support/tapes/scenarios";
import { configurationOnTape } from "../support/tapes/stages";
import { startEditor } from "./support/server";
import { shows, Workbench } from "./support/workbench";

const { page, folder, logFile, close } = await startEditor({ viewport: { width: 1500, height: 900 } });
const ui = new Workbench(page, folder, logFile);
const SETTLE_MS = 1200;

async function capture(path: string, colorScheme: "light" | "dark", part?: Locator) {
  await page.emulateMedia({ colorScheme });
  await page.waitForTimeout(SETTLE_MS);
  await (part ?? page).screenshot({ path });
}

async function shoot(name: string, theme: "light" | "dark", part?: Locator) {
  await page.mouse.move(200, 10);
  await capture(`docs/images/${name}.png`, theme, part);
  if (!process.argv.includes("--both-themes")) return;
  for (const each of ["light", "dark"] as const) await capture(`.cache/screenshots/${name}-${each}.png`, each);
}

async function drag(from: [x: number, y: number], to: [x: number, y: number]) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 4 });
  await page.mouse.up();
}

async function hidePanel() {
  if (await page.locator(".part.panel").isVisible()) await ui.command("View: Toggle Panel Visibility");
}

async function watch(...expressions: string[]) {
  for (const expression of expressions) {
    await ui.command("Lanewise: Add to Lane Watch");
    await ui.answer("Add to Lane Watch", expression);
  }
  const view = await ui.webview(".chooser");
  await view.getByLabel(`Remove ${expressions.at(-1)}`).waitFor();
  return view;
}

function addConfiguration(configuration: object) {
  const file = join(folder, ".vscode/launch.json");
  const { configurations } = JSON.parse(readFileSync(file, "utf8"));
  writeFileSync(file, JSON.stringify({ configurations: [...configurations, configuration] }));
}

function addTape(name: string) {
  cpSync("test/fixtures/programs", join(folder, "test/fixtures/programs"), { recursive: true });
  addConfiguration(configurationOnTape(folder, name, SCENARIOS[name], folder));
}

async function tiles() {
  await ui.openDump("tiles");
  const sidebar = (await page.locator(".part.sidebar").boundingBox())!;
  await drag([sidebar.x + sidebar.width, 300], [420, 300]);
  await ui.showOnly("Variables", "Call Stack", "Where Is Everyone");
  await drag([200, (await ui.pane("Call Stack").boundingBox())!.y], [200, 480]);
  await ui.focus("block 2 thread (1,0,0)");
  await ui.selectFrame(/^tiles/);
  await shows(ui.variables, /^tid = 1$/);
  const panel = page.locator(".part.panel");
  const view = await watch("gid", "v", "h");
  await drag([900, (await panel.boundingBox())!.y], [900, 660]);
  await ui.open("tiles.cu", 26);
  await shoot("debugging", "dark");

  await view.getByRole("button", { name: "Block" }).click();
  await view.getByRole("button", { name: "Heat Map" }).click();
  await view.locator(".compact").first().waitFor();
  await drag([900, (await panel.boundingBox())!.y], [900, 540]);
  await shoot("lane-watch", "light", panel);
  await view.getByRole("button", { name: "Warp" }).click();
  await view.getByRole("button", { name: "Table" }).click();
  await ui.command("Lanewise: Remove All from Lane Watch");
  await hidePanel();

  await ui.focusItem.click();
  await shows(ui.quickRows, /Lane 1/);
  await shoot("focus", "light", page.locator(".quick-input-widget"));
  await page.keyboard.press("Escape");

  await ui.command("Lanewise: View as Array");
  await ui.answer("View as Array", "tile");
  const array = await ui.webview("canvas");
  await shows(array.locator(".subject"), /16 × 16/);
  await array.locator("canvas").press("ArrowDown");
  await shoot("array", "dark", page.locator(".part.editor"));
  await ui.closeEditors();

  await ui.command("Lanewise: Find a Thread");
  await ui.answer("Find a Thread", "tid == 100");
  await shows(ui.pane("Found Threads"), /True in/);
  await ui.showOnly("GPU", "Found Threads");
  await drag([200, (await ui.pane("Found Threads").boundingBox())!.y], [200, 700]);
  await ui.rows("GPU").filter({ hasText: "Warp 0" }).click();
  await shoot("gpu", "dark", page.locator(".part.sidebar"));
  await ui.stop();
}

async function hang() {
  await ui.openDump("hang");
  await ui.showOnly("Call Stack", "Where Is Everyone");
  await shows(ui.rows("Where Is Everyone"), /barrier/);
  await ui.revealing(() => ui.rows("Where Is Everyone").first().click());
  await page.setViewportSize({ width: 1200, height: 620 });
  await ui.open("faults.cu", 32);
  await hidePanel();
  await shoot("where-is-everyone", "light");
  await ui.stop();
}

async function fault() {
  await page.setViewportSize({ width: 1300, height: 720 });
  await ui.command("Notifications: Clear All Notifications");
  await ui.openDump("bounds");
  await ui.showOnly("Variables", "Call Stack");
  await shows(page.locator(".exception-widget"), /Usual causes/);
  await hidePanel();
  await shoot("fault", "dark");
  await ui.stop();
}

/** From the messages that `npm run test:record` has recorded on a GPU. */
async function drift() {
  const debugServer = await serveScene(folder);
  addConfiguration({ type: "lanewise", request: "launch", name: "drift", program: "drift", debugServer });
  await page.setViewportSize({ width: 1600, height: 760 });
  await ui.closeEditors();
  await ui.open("drift.cu", 13);
  await ui.command("Debug: Add Conditional Breakpoint");
  await page.locator(".breakpoint-widget").waitFor();
  await page.waitForTimeout(SETTLE_MS);
  await page.keyboard.insertText("v != v");
  await page.keyboard.press("Enter");
  await ui.start("drift");
  await shows(ui.focusItem, /launch 3001/);
  await shows((await ui.webview("canvas")).locator(".subject"), /launch 3001/);
  await ui.showOnly("Variables", "Launches");
  await hidePanel();
  const group = (await page.locator(".editor-group-container").last().boundingBox())!;
  await drag([group.x, 400], [1130, 400]);
  await shoot("launches", "dark");
}

/** From a tape. The stop is in a copy of the kernel. */
async function nan() {
  addTape("non-finite");
  await page.setViewportSize({ width: 1400, height: 720 });
  await ui.closeEditors();
  // The filters are listed once a session has named them.
  await ui.openDump("tiles");
  await ui.showOnly("Variables", "Breakpoints");
  await ui.stop();
  for (const name of ["NaN Stored", "Infinity Stored"])
    await ui.rows("Breakpoints").filter({ hasText: name }).locator("[type=checkbox], [role=checkbox]").click();
  await ui.closeEditors();
  await ui.start("non-finite");
  await page.getByRole("button", { name: "Ignore This Place" }).click();
  await ui.command("Debug: Continue");
  await shows(page.locator(".exception-widget"), /stored a NaN/);
  await hidePanel();
  await shoot("nan", "light");
  await ui.command("Notifications: Clear All Notifications");
  await ui.stop();
}

async function clobber() {
  addTape("data-breakpoint");
  await page.setViewportSize({ width: 1400, height: 640 });
  await ui.closeEditors();
  await ui.open("test/fixtures/programs/drift.cu", lineOf("drift.cu", "loop"));
  await page.keyboard.press("F9");
  await ui.start("data-breakpoint");
  await page.locator(".codicon-debug-stackframe").first().waitFor();
  await ui.command("Remove All Breakpoints");
  await ui.showOnly("Watch");
  await ui.pane("Watch").hover();
  await page.getByRole("button", { name: "Add Expression" }).click();
  await ui.pane("Watch").locator("input").fill("limits[0]");
  await page.keyboard.press("Enter");
  await shows(ui.rows("Watch"), /42/);
  await ui.contextMenu(ui.rows("Watch").first(), "Break on Value Change");
  await ui.command("Debug: Continue");
  await shows(ui.focusItem, /launch 1502/);
  await ui.showOnly("Variables", "Call Stack", "Breakpoints");
  // The tape has no stack of the host's.
  await ui.callStack.filter({ hasText: "(thread 1)" }).locator(".monaco-tl-twistie").click();
  await hidePanel();
  await shoot("data-breakpoint", "dark");
  await ui.command("Remove All Breakpoints");
  await ui.stop();
}

async function icon() {
  await page.setViewportSize({ width: 256, height: 256 });
  await page.goto(`data:image/svg+xml;base64,${readFileSync("docs/images/icon.svg", "base64")}`);
  await page.emulateMedia({ colorScheme: "light" });
  await page.screenshot({ path: "media/icon.png", omitBackground: true });
}

const wanted = process.argv.slice(2).filter((arg) => !arg.startsWith("--"));
try {
  for (const [name, scene] of Object.entries({ tiles, hang, fault, clobber, nan, drift, icon }))
    if (wanted.length === 0 || wanted.includes(name)) await scene();
} catch (error) {
  await page.screenshot({ path: ".cache/failures/screenshots.png" });
  throw error;
} finally {
  await close();
}
