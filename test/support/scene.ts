// The screenshot of a stop in a late launch needs a GPU. The adapter's messages are recorded on one, and played to the editor.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { gunzipSync, gzipSync } from "node:zlib";
import { ProtocolServer } from "@vscode/debugadapter/lib/protocol";
import { PROGRAMS } from "./programs";

const FILE = "test/fixtures/tapes/scene.json.gz";

export const keyOf = (command, args: any = {}) => [command, args.expression, args.variablesReference].join();

export function saveScene(scene: { answers: object; events: object[] }) {
  writeFileSync(FILE, gzipSync(JSON.stringify(scene).replaceAll(PROGRAMS, "${programs}"), { level: 9 }));
}

/** Listens on loopback, for a configuration's `debugServer`. */
export async function serveScene(folder: string) {
  const { answers, events } = JSON.parse(gunzipSync(readFileSync(FILE)).toString().replaceAll("${programs}", folder));
  class Player extends ProtocolServer {
    override dispatchRequest({ command, seq, arguments: args }) {
      const body = answers[keyOf(command, args)];
      const success = body !== undefined || !command.startsWith("cuda/");
      this.sendResponse({ type: "response", seq: 0, request_seq: seq, command, success, body } as any);
      const due = command === "initialize" ? [{ event: "initialized" }] : command === "configurationDone" ? events : [];
      for (const event of due) this.sendEvent({ ...event, type: "event", seq: 0 });
    }
  }
  const server = createServer((socket) => new Player().start(socket, socket)).unref();
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as any).port;
}
