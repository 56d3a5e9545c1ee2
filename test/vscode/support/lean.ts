/** Leaves out the parts of VS Code that no test looks at. They cost processor time, which bounds CI. */
import { cpSync } from "node:fs";
import { join, resolve } from "node:path";

export const LEAN_SETTINGS = {
  "editor.maxTokenizationLineLength": 1,
  "editor.experimental.asyncTokenization": false,
  "editor.occurrencesHighlight": "off",
  "editor.colorDecorators": false,
  "editor.links": false,
  "workbench.commandPalette.experimental.enableNaturalLanguageSearch": false,
};

/** Fewer processes and threads to draw with, and a script engine that spends memory in place of time. */
export const LEAN_CHROMIUM = [
  ...["--in-process-gpu", "--disable-software-rasterizer", "--num-raster-threads=1", "--disable-smooth-scrolling"],
  "--js-flags=--no-turbofan --no-flush-bytecode --min-semi-space-size=64 --max-semi-space-size=64 --initial-old-space-size=1024",
];

export const LEAN_CLANGD = { Index: { StandardLibrary: false } };

const BUILT_IN_EXTENSIONS = [
  ...["cpp", "python", "json", "log", "markdown-basics"],
  ...["json-language-features", "markdown-language-features", "configuration-editing", "theme-defaults", "theme-seti"],
];

/** Fills `folder` with the built-in extensions that the tests use, and gives code-server's arguments for it. */
export function fewBuiltInExtensions(codeServerEntry: string, folder: string) {
  const all = resolve(codeServerEntry, "../../../lib/vscode/extensions");
  for (const name of BUILT_IN_EXTENSIONS) cpSync(join(all, name), join(folder, name), { recursive: true });
  return ["--builtin-extensions-dir", folder];
}
