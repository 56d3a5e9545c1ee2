// Makes lanewise.vsix from the `files` of package.json, which `npm pack` ships too.
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { buildHook } from "./lib/hook.mjs";
import { marketplacePage } from "./lib/marketplacePage.mjs";
import { build, installPackages } from "./lib/project.mjs";

// A folder of its own gives the package another README, and spares vsce a walk through the fetched tools.
const STAGE = resolve(".cache/vsix");

installPackages();
build();
if (!process.argv.includes("--this-machine")) buildHook(true);
const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const hasRepository = manifest.repository !== undefined;
rmSync(STAGE, { recursive: true, force: true });
for (const entry of new Set(["package.json", ...manifest.files.map((pattern) => pattern.split("/")[0])])) {
  cpSync(entry, join(STAGE, entry), { recursive: true });
}
writeFileSync(join(STAGE, "README.md"), marketplacePage(readFileSync("README.md", "utf8"), hasRepository));

const { createVSIX } = await import("@vscode/vsce");
await createVSIX({
  cwd: STAGE,
  packagePath: resolve("lanewise.vsix"),
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: hasRepository,
});
