import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { SNIPPETS } from "../../src/manifest/snippets";
import { parseAttachConfig, parseLaunchConfig } from "../../src/input/launch";

/** As VS Code inserts it when every placeholder is left as it is. */
function inserted(body) {
  const text = JSON.stringify(body).replace(/"\^\\"(.*?)\\""/g, '"$1"');
  assert.doesNotMatch(text, /(?<!\\)\$\{\D/, "a variable that the snippet would swallow");
  return JSON.parse(text.replace(/\$\{\d:([^}]*)\}/g, "$1").replaceAll("\\\\$", "$"));
}

test("every snippet and Python example is a sound configuration", () => {
  const examples = JSON.parse(readFileSync("examples/python/.vscode/launch.json", "utf8")).configurations;
  for (const config of [...SNIPPETS.map(({ body }: any) => inserted(body)), ...examples]) {
    const given = config.processId ? { ...config, processId: 1 } : config;
    assert.deepEqual((config.request === "attach" ? parseAttachConfig : parseLaunchConfig)(given).warnings, []);
  }
});
