import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { buildHook } from "./scripts/lib/hook.mjs";
import { bundledPackages, noticesOf } from "./scripts/lib/notices.mjs";

const common = { bundle: true, minify: true, sourcemap: true, metafile: true, outdir: "dist" };
const forNode = { ...common, platform: "node", target: "node20" };
const forEditor = { ...forNode, external: ["vscode"] };
const webviews = readdirSync("src", { recursive: true })
  .map((path) => /^webview\/(\w+)\/main\.ts$/.exec(path)?.[1])
  .filter(Boolean)
  .map((name) => ({ in: `src/webview/${name}/main.ts`, out: `webview/${name}` }));

// Each is many times the extension's size. As files of their own, they are read on first use and not at activation.
const LIBRARIES = { "lib/zod": "zod", "lib/languageclient": "vscode-languageclient/node" };
const separateLibraries = {
  name: "separate-libraries",
  setup(bundler) {
    for (const [file, name] of Object.entries(LIBRARIES)) {
      bundler.onResolve({ filter: new RegExp(`^${name}$`) }, () => ({ path: `./${file}.js`, external: true }));
    }
  },
};

// Otherwise each `import * as vscode` copies the whole API, which takes most of an activation.
const oneVscodeImport = {
  name: "one-vscode-import",
  setup(bundler) {
    const declarations = readFileSync("node_modules/@types/vscode/index.d.ts", "utf8");
    const names = new Set(declarations.match(/(?<=^(?:\t| {4})export (?:namespace|class|enum|const) )\w+/gm));
    // Newer than the oldest editor that is supported.
    const members = [...names, "McpStdioServerDefinition"].map(
      (name) => `export const ${name} = /* @__PURE__ */ member("${name}");`,
    );
    const contents = ['const api = require("vscode"), member = (name) => api[name];', ...members].join("\n");
    bundler.onResolve({ filter: /^vscode$/, namespace: "file" }, ({ path }) => ({ path, namespace: "api" }));
    bundler.onLoad({ filter: /^/, namespace: "api" }, () => ({ contents }));
  },
};

// zod's messages in other languages are more than half of it, and any use of `z.core` keeps them.
const englishOnly = {
  name: "english-only",
  setup(bundler) {
    const contents = 'export { default as en } from "./en.js";';
    bundler.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({ contents }));
  },
};

/** dist/NAME.js is src/host/loader.ts, which calls the function in dist/lib/NAME.js. */
function buildProgram(name, entry) {
  return [
    build({
      ...forNode,
      entryPoints: { [name]: "src/host/loader.ts" },
      define: { BUNDLE: JSON.stringify(name) },
      banner: { js: "#!/usr/bin/env node" },
    }),
    build({
      ...forNode,
      entryPoints: { [`lib/${name}`]: entry },
      plugins: [englishOnly],
      // The loader's script has no `import()`.
      supported: { "dynamic-import": false },
      banner: { js: "(function (require, __filename, __dirname) {" },
      footer: { js: "})" },
    }),
  ];
}

const results = await Promise.all([
  ...buildProgram("adapter", "src/dap/main.ts"),
  ...buildProgram("cli", "src/cli/main.ts"),
  build({ ...forNode, entryPoints: { mcp: "src/mcp/main.ts" }, plugins: [englishOnly] }),
  build({
    ...forEditor,
    entryPoints: { extension: "src/extension/main.ts" },
    plugins: [separateLibraries, oneVscodeImport],
  }),
  build({ ...forEditor, entryPoints: LIBRARIES, plugins: [englishOnly] }),
  build({ ...common, target: "es2022", entryPoints: webviews }),
]);

for (const platform of ["linux-x64", "linux-arm64"]) {
  cpSync(`node_modules/node-pty/prebuilds/${platform}/pty.node`, `dist/pty/${platform}.node`);
}

buildHook();
// Find First NaN compiles these against the user's toolkit.
for (const source of ["finder", "hook/protocol.h"]) cpSync(`src/${source}`, `dist/${source}`, { recursive: true });

const inNativeCode = ["node_modules/node-pty", "node_modules/node-addon-api"];
// The MCP SDK comes with these built in, and without their licences. They are installed here for those.
const inMcpSdk = ["ajv", "ajv-formats", "content-type", "fast-deep-equal", "fast-uri", "json-schema-traverse"];
const unseen = [...inNativeCode, ...inMcpSdk.map((name) => `node_modules/${name}`)];
writeFileSync("dist/ThirdPartyNotices.txt", noticesOf([...bundledPackages(results), ...unseen]));
