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

const errors = (names, plugin = "") => Object.fromEntries(names.map((name) => [plugin + name, "error"]));

// These are not among the linter's rules of correctness.
const FOR_ALL_CODE = {
  ...errors(["no-array-constructor", "no-case-declarations", "no-empty", "no-fallthrough", "no-prototype-builtins"]),
  ...errors(["no-regex-spaces", "no-unexpected-multiline", "no-var", "prefer-const", "prefer-rest-params"]),
  ...errors(["prefer-spread"]),
  ...errors(["ban-ts-comment", "no-empty-object-type", "no-namespace", "no-require-imports"], "typescript/"),
  ...errors(["no-unnecessary-type-constraint", "no-unsafe-function-type"], "typescript/"),
};

const FOR_SOURCE = {
  eqeqeq: "error",
  // The first two forbid idioms used here. The third overlooks that a fallback of `{}` has no members.
  "typescript/no-meaningless-void-operator": "off",
  "typescript/no-misused-spread": "off",
  "typescript/no-useless-default-assignment": "off",
  "import/no-cycle": ["error", { ignoreTypes: false }],
  "typescript/explicit-function-return-type": ["error", { allowExpressions: true }],
  ...errors(["no-explicit-any", "no-non-null-assertion", "no-unnecessary-type-assertion"], "typescript/"),
  ...errors(["no-unsafe-argument", "no-unsafe-assignment", "no-unsafe-call", "no-unsafe-return"], "typescript/"),
  ...errors(["no-unsafe-enum-comparison", "no-unsafe-member-access", "restrict-plus-operands"], "typescript/"),
  ...errors(
    ["no-misused-promises", "only-throw-error", "prefer-promise-reject-errors", "require-await"],
    "typescript/",
  ),
};

export default {
  ignorePatterns: ["dist/", ".*/"],
  plugins: ["typescript", "import"],
  categories: { correctness: "error" },
  env: { builtin: true, node: true },
  rules: FOR_ALL_CODE,
  overrides: [
    { files: ["*.mjs", "*.cjs"], rules: errors(["no-undef", "no-redeclare"]) },
    { files: ["src/**/*.ts"], rules: FOR_SOURCE },
    ...Object.entries(mayImport).map(layerRule),
  ],
};
