/** `lanewise run` and `lanewise mcp`, as a job script and an agent use them. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { PATIENCE_MS, PROGRAMS } from "./programs";

const CLI = resolve("dist/cli.js");

export function startRun(args, { env = {}, input = "", cwd = PROGRAMS } = {}) {
  const child = spawn(process.execPath, [CLI, "run", ...args], {
    cwd,
    env: { ...process.env, ...env },
    timeout: 2 * PATIENCE_MS,
    killSignal: "SIGKILL",
  });
  child.stdin.on("error", () => {}).end(input);
  const ended = Promise.all([once(child, "close"), buffer(child.stdout), buffer(child.stderr)]).then(
    ([[status], bytes, errors]) => ({
      ...{ status, bytes, stdout: bytes.toString(), stderr: errors.toString() },
      get report() {
        return JSON.parse(bytes.toString());
      },
    }),
  );
  return { child, ended };
}

export const run = (args, options?) => startRun(args, options).ended;

export async function connectAgent(t, { env = {}, args = [] } = {}) {
  const client = new Client({ name: "test", version: "1" });
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [CLI, "mcp", ...args],
    cwd: PROGRAMS,
    env: { ...process.env, ...env },
  });
  await client.connect(transport);
  t.after(() => client.close());
  const send = async (name, args, fails) => {
    const { content, isError = false } = await client.callTool({ name, arguments: args }, { timeout: 2 * PATIENCE_MS });
    assert.equal(isError, fails, content[0].text);
    return content[0].text;
  };
  return {
    client,
    call: (name, args = {}) => send(name, args, false),
    refusal: (name, args = {}) => send(name, args, true),
  };
}
