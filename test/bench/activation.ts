/** How long real VS Code says that the extension took to load and activate, in fresh windows on a .cu file. */
import { cpSync } from "node:fs";
import { openWindow, startEditor } from "../vscode/support/server";
import { eventually, Workbench } from "../vscode/support/workbench";
import { median, printTable, shown } from "./results";

const { rounds } = JSON.parse(process.argv[2]);
const { page: first, folder, logFile, close } = await startEditor();
const times = [];
try {
  for (let round = 0; round < rounds; round++) {
    // A known folder reopens its file at once, and VS Code then counts other extensions' loading as ours.
    const unknown = `${folder}${round}`;
    cpSync(folder, unknown, { recursive: true });
    const page = await openWindow(first, unknown);
    const ui = new Workbench(page, unknown, logFile);
    await ui.open("tiles.cu");
    await ui.command("Developer: Show Running Extensions");
    const row = page.locator(".runtime-extensions-editor .extension").filter({ hasText: "Lanewise" });
    times.push(await eventually(async () => Number(/Activation: (\d+)ms/.exec(await row.innerText())![1])));
    await page.close();
  }
} finally {
  await close();
}
printTable("Activation in VS Code", ["Median", "Slowest"], [[shown(median(times)), shown(Math.max(...times))]]);
