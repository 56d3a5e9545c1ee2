import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join, posix } from "node:path";
import { test } from "node:test";
import { temporaryFolder } from "../support/programs";
import { writeFiles } from "../support/projects";
import { startEditor } from "../vscode/support/server";
import { Workbench } from "../vscode/support/workbench";
import { assertDebugs } from "./support";

const { readZip } = createRequire(import.meta.url)("@vscode/vsce/out/zip");
/** By their names in lower case. */
const archive: Map<string, Buffer> = await readZip("lanewise.vsix", () => true);
const packaged = (path) => archive.get(posix.join("extension", path).toLowerCase());
const manifest = JSON.parse(String(packaged("package.json")));

test("one package under 2 MB serves every platform", () => {
  assert.ok(statSync("lanewise.vsix").size < 2_000_000);
  assert.doesNotMatch(String(archive.get("extension.vsixmanifest")), /TargetPlatform/);
  assert.deepEqual([manifest.os, manifest.cpu, manifest.dependencies], [undefined, undefined, undefined]);
  const elfMachine = (platform) => packaged(`dist/pty/${platform}.node`).readUInt16LE(18);
  assert.deepEqual([elfMachine("linux-x64"), elfMachine("linux-arm64")], [62, 183]);
  assert.deepEqual(
    ["x64", "arm64"].map((name) => packaged(`dist/hook/linux-${name}.so`).readUInt16LE(18)),
    [62, 183],
  );
});

test("it holds every file that its manifest names, and every page that its help links to", () => {
  const named = JSON.stringify(manifest.contributes).match(/(?<=")(\.\/)?(media|syntaxes|dist)\/[^"]+/g)!;
  const help = String(packaged("docs/troubleshooting.md"));
  const linked = Array.from(help.matchAll(/\]\((\w+\.md)/g), ([, page]) => `docs/${page}`);
  const missing = [manifest.main, manifest.icon, ...named, ...linked].filter((path) => !packaged(path));
  assert.deepEqual(missing, []);
  assert.ok(packaged(manifest.icon).readUInt32BE(16) >= 128, "the Marketplace wants an icon of 128 pixels");
  assert.match(String(archive.get("extension.vsixmanifest")), /<Categories>Debuggers,/);
});

test("every package that the source maps trace code to has its licence in the notices", () => {
  const maps = readdirSync("dist", { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".js.map"));
  const sources = maps.flatMap((map) => JSON.parse(readFileSync(join("dist", map), "utf8")).sources);
  const names = new Set(sources.flatMap((source) => /.*node_modules\/((@[^/]+\/)?[^/]+)/.exec(source)?.[1] ?? []));
  assert.ok(names.has("zod"));
  // A part of the MCP server's package, under its licence.
  names.delete("@modelcontextprotocol/core-internal");
  const notices = String(packaged("dist/ThirdPartyNotices.txt")).split(/^={80}\n/m);
  for (const name of [...names, "node-pty"]) {
    const notice = notices.find((text) => text.startsWith(`${name} `));
    assert.match(notice ?? "", /Permission|Redistribution|Apache License/, name);
  }
});

test("its adapter debugs, away from the checkout", async (t) => {
  const folder = writeFiles(temporaryFolder(t), Object.fromEntries(archive));
  await assertDebugs(t, [join(folder, "extension/dist/adapter.js")]);
});

test("its page in VS Code has no broken link or picture", async (t) => {
  const { page, folder, logFile, close } = await startEditor();
  t.after(close);
  const ui = new Workbench(page, folder, logFile);
  await page.locator(".activitybar .codicon-extensions-view-icon").click();
  await page.locator(".extension-list-item").filter({ hasText: manifest.displayName }).first().click();
  const readme = await ui.webview("h1");
  assert.match(await readme.locator("body").innerText(), /^Lanewise\n[^]*cuda-gdb/);
  // VS Code takes the address off a link or picture that it does not allow.
  assert.equal(await readme.locator('a:not([href]), img:not([src^="https:"])').count(), 0);
  await page.screenshot({ path: ".cache/screenshots/extension-page.png" });
});
