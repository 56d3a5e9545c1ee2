// Retakes docs/images/*.png in real VS Code, or the scenes named.
// With --both-themes, every view also goes to .cache/screenshots in both.
import { bundleEach } from "./lib/bundle.mjs";
import { installPackages, packageExtension, run } from "./lib/project.mjs";
import { provideCompiler, provideCudaGdb, provideEditor, provideNvcc } from "./lib/tools.mjs";

installPackages();
packageExtension();
await provideEditor();
provideCompiler();
provideNvcc();
provideCudaGdb();
const [script] = await bundleEach(["test/vscode/screenshots.ts"]);
run(process.execPath, ["--enable-source-maps", script, ...process.argv.slice(2)]);
