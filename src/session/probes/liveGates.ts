/** The gates in the copies that have been loaded. Launches of an old copy may still be queued, so all are kept true. */
import { ignoreRefusal } from "../../errors/debugging";
import { readBytes, writeBytes } from "../../gdb/memory";
import type { Binding } from "../breakpoints/binding";
import { nextStoppingHit } from "../breakpoints/hitCondition";
import type { SessionClient } from "../client";
import { bytesOfWords, WORD } from "../hook/layout";
import type { Stop } from "../stop";
import { gateOffset, STATE_MAGIC, type GATE } from "./gateCode";
import type { Role } from "./gates";
import type { LogRing } from "./logRing";
import { gateKey, linesOf, rivalsOf } from "./plan";

type Field = (typeof GATE)[number];

const LOG_INTERVAL_MS = 50;

export class LiveGate {
  /** The GPU's count of hits, as far as it has been added to the breakpoint's. */
  hits = 0;
  /** A logging gate without one stays open, and the debugger logs. */
  log: { ring: LogRing; address: bigint } | undefined;
  /** Whether its breakpoint is still the one that it was built for. */
  binding: Binding | undefined;
  private readonly written = new Map<Field, number | bigint>();

  constructor(
    readonly key: string,
    readonly role: Role,
    readonly place: { slot: number; path: string; line: number },
    /** The address of its copy's `lanewise_state`. */
    private readonly state: bigint,
  ) {}

  valueOf(field: Field): number | bigint {
    return this.written.get(field) ?? 0;
  }

  /** Nothing once its context has gone, when the memory may be the program's. */
  async read(stop: Stop, field: Field): Promise<number | undefined> {
    const offset = gateOffset(this.place.slot, field);
    const bytes = await stop
      .read((gdb) => readBytes(gdb, "global", this.state, offset + WORD, stop.target.site))
      .catch(ignoreRefusal);
    return bytes?.readBigUInt64LE(0) === STATE_MAGIC ? Number(bytes.readBigUInt64LE(offset)) : undefined;
  }

  async write(stop: Stop, field: Field, value: number | bigint): Promise<boolean> {
    if (this.valueOf(field) === value) return true;
    if ((await this.read(stop, field)) === undefined) return false;
    const address = this.state + BigInt(gateOffset(this.place.slot, field));
    await stop.read((gdb) => writeBytes(gdb, "global", address, bytesOfWords([value])));
    this.written.set(field, value);
    return true;
  }
}

export class LiveGates {
  private readonly gates: LiveGate[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly client: SessionClient,
    private readonly bindings: () => Binding[],
  ) {}

  add(gate: LiveGate): void {
    this.gates.push(gate);
    if (gate.role === "logs")
      this.timer ??= setInterval(() => void (this.client.backlog?.() ?? this.printLogs()), LOG_INTERVAL_MS).unref();
  }

  /** Before any hit at this halt is judged. The hit that a gate has stopped for is left for the judge to count. */
  catchUp(stop: Stop): Promise<void> {
    return stop.once("gates", async () => {
      this.printLogs();
      for (const gate of this.gates.filter(({ role, binding }) => role === "counts" && binding)) {
        const hits = (await gate.read(stop, "hits")) ?? gate.hits;
        if (gate.binding && hits > gate.hits)
          gate.binding.hits += hits - gate.hits - Number(hits >= gate.valueOf("stopFrom"));
        gate.hits = hits;
      }
    });
  }

  /** Before the GPU goes on. A gate is opened for any breakpoint on its line that it was not built for. */
  async adjust(stop: Stop): Promise<void> {
    if (this.gates.length === 0) return;
    const bindings = this.bindings();
    await Promise.all(bindings.map(({ settled }) => settled));
    const lines = linesOf(bindings.map(({ breakpoint }) => breakpoint));
    for (const gate of this.gates.filter(({ role }) => role !== "captures")) {
      const own = lines.find((each) => gateKey(each) === gate.key)?.breakpoint;
      const binding = bindings.find(({ breakpoint }) => breakpoint === own);
      if (binding !== gate.binding && gate.role === "counts") gate.hits = (await gate.read(stop, "hits")) ?? gate.hits;
      gate.binding = binding;
      const here = lines.filter(({ path, line, breakpoint: { status } }) => {
        const slidTo = status.state === "bound" ? status.line : undefined;
        return path === gate.place.path && [line, slidTo].includes(gate.place.line);
      });
      if (gate.log) await gate.write(stop, "buffer", gate.log.address);
      const cannotLog = gate.role === "logs" && !gate.valueOf("buffer");
      await gate.write(stop, "isOpen", Number(cannotLog || rivalsOf(own, here).length > 0));
      if (gate.role !== "counts") continue;
      if (binding) binding.isCountedOnGpu = true;
      const left = binding
        ? nextStoppingHit(binding.breakpoint.spec.hitCondition, binding.hits) - binding.hits
        : Infinity;
      await gate.write(stop, "stopFrom", gate.hits + left);
    }
  }

  printLogs(isLast = false): void {
    for (const { log, binding } of this.gates) {
      const lines = log?.ring.take(isLast) ?? [];
      if (!binding || lines.length === 0) continue;
      binding.hits += lines.length;
      this.client.print("console", lines.join(""));
    }
  }

  end(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.printLogs(true);
    for (const { log } of this.gates.splice(0)) log?.ring.file.close();
  }
}
