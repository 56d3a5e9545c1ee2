import js from "@eslint/js";
import globals from "globals";
import tseslint from "typescript-eslint";

// Each of these may import only those before it.
const SHARED = ["protocol", "errors", "input"];

// The layers that each layer may import, besides the shared ones. docs/architecture.md explains them.
const mayImport = {
  protocol: [],
  errors: [],
  input: [],
  manifest: [],
  mi: [],
  gdb: ["mi"],
  host: [],
  diagnose: ["host"],
  session: ["gdb", "host", "diagnose"],
  operations: ["session", "gdb", "host", "diagnose"],
  unattended: ["operations", "session", "host", "diagnose"],
  mcp: ["unattended", "operations", "session", "host", "diagnose"],
  dap: ["operations", "session", "host", "diagnose"],
  cli: ["dap", "unattended", "operations", "session", "host", "diagnose"],
  extension: ["host", "diagnose", "manifest"],
  webview: [],
};

function layerRule([layer, allowed]) {
  const shared = SHARED.includes(layer) ? SHARED.slice(0, SHARED.indexOf(layer)) : SHARED;
  const forbidden = Object.keys(mayImport).filter((name) => ![layer, ...shared, ...allowed].includes(name));
  const patterns = forbidden.map((name) => ({
    regex: `^(\\.\\./)+${name}/`,
    message: `${layer} may not import ${name}.`,
    // Its requests are typed from the table.
    allowTypeImports: layer === "extension" && name === "operations",
  }));
  if (layer !== "extension") patterns.push({ regex: "^vscode($|-)", message: "Only the extension imports vscode." });
  if (!["dap", "extension"].includes(layer)) {
    patterns.push({ regex: "^@vscode/debug", message: "DAP types stay in dap and extension." });
  }
  return { files: [`src/${layer}/**`], rules: { "no-restricted-imports": ["error", { patterns }] } };
}

export default tseslint.config(
  { ignores: ["dist/", ".*/"] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ["src/**/*.ts"],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/no-non-null-assertion": "error",
      eqeqeq: "error",
    },
  },
  { files: ["test/**"], rules: { "@typescript-eslint/no-explicit-any": "off" } },
  Object.entries(mayImport).map(layerRule),
);
