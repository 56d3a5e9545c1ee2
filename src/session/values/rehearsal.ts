/**
 * JavaScript is several times slower when it first runs, which would double the wait for the first stop's variables.
 * So that code is run on a made-up frame while the program starts. Nothing of it reaches the debugger or the user.
 */
import { setImmediate as yieldToEvents } from "node:timers/promises";
import { SourceOutlines } from "../../diagnose/sourceOutlines";
import type { Gdb } from "../../gdb/gdb";
import { hookErrors } from "../../errors/copies";
import type { Commands } from "../../gdb/commands";
import type { Site } from "../../host/site";
import { Calls } from "../calls";
import { DeferredSymbols } from "../deferredSymbols";
import { Hook } from "../hook/hook";
import { Scheduler } from "../scheduler";
import { Stop, type Target } from "../stop";
import { Display } from "./display/display";
import { describeLocals } from "./display/locals";
import { Facts } from "./knowledge";
import { Memory } from "./memory";
import { FrameVariables } from "./names/frameVariables";
import { Names } from "./names/names";
import { Reader } from "./reader";
import { TypeReader } from "./types/typeReader";

const ROUNDS = 2;
const PLATFORM = { longSize: 8, pointerSize: 8, charIsSigned: true };
const LOCALS = [
  { name: "in", arg: "1", type: "const @generic float * @parameter", value: "0x10" },
  { name: "count", type: "@register int", value: "1" },
  { name: "scale", type: "@register float", value: "0.5" },
  { name: "tile", type: "@shared float [16][16]" },
  { name: "point", type: "@local Point" },
];
const LAYOUT = "type = struct Point {\n/* 0 | 4 */ float x;\n/* 4 | 4 */ int id;\n/* total size (bytes): 8 */\n}";

const answer: Commands["mi"] = (command, _address, _format, width = "", _rows, count = "") => {
  const memory = [{ data: Array<string>(Number(count)).fill("0x1") }];
  const bytes = String(Number(width) * Number(count));
  return Promise.resolve(
    command.includes("variables") ? { variables: LOCALS } : { value: "16", memory, "nr-bytes": bytes },
  );
};

export async function rehearse(real: Gdb, site: Site): Promise<void> {
  const hook = new Hook({ news: real, site }, hookErrors.notLaunched());
  const target: Target = {
    ...{
      news: real,
      paths: real.paths,
      calls: new Calls(hook),
      site,
      hook,
      symbols: new DeferredSymbols(real, () => undefined),
      scheduler: new Scheduler(real),
      sources: new SourceOutlines(),
    },
    ...{ live: false, hasHost: false, knowsCuda: false, usesCuda: false, breaksOnLaunch: false },
  };
  const gdb: Commands = { paths: real.paths, mi: answer, cli: () => Promise.resolve(LAYOUT) };
  const owner = { device: 0, kernel: 0, block: [0, 0, 0], thread: [0, 0, 0] } as const;
  const frame = { level: 0, address: 0n };
  for (let round = 0; round < ROUNDS; round++) {
    await yieldToEvents();
    const [context, facts] = [{ stop: new Stop(target), owner, frame: 0 }, new Facts()];
    const types = new TypeReader(gdb, PLATFORM, facts.types, true, () => Promise.resolve());
    const reader = new Reader(gdb, context, types, new Memory(gdb, context));
    const display: Display = new Display(reader, undefined, (job) => job(display));
    await describeLocals(display, new Names(new FrameVariables(reader, facts, frame), frame, facts), frame);
  }
}
