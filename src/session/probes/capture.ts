/** One expression's value in every thread of one launch. */
import { captureErrors } from "../../errors/copies";
import type { SharedFile } from "../../host/sharedFile";
import { volume } from "../../protocol/coordinates";
import { decodeElements, ELEMENT_SIZES, elementStatistics, type ElementType } from "../../protocol/elements";
import { CAPTURE_STATES, MAX_CAPTURED_THREADS, type CaptureRequest, type CaptureResult } from "../../protocol/launches";
import { WORD } from "../hook/layout";
import type { LaunchRecord } from "../hook/records";
import type { Stop } from "../stop";
import { share, type Answer } from "./dialogue";
import { KINDS } from "./gateCode";
import type { LiveGate } from "./liveGates";

const ELEMENTS: Record<(typeof KINDS)[number], ElementType> = {
  ...{ none: "int32", bool: "uint8", signed: "int64", unsigned: "uint64", float: "float", double: "double" },
};

/** The GPU writes 64 bits for any value. */
function narrowed(words: Buffer, type: ElementType): Uint8Array {
  const size = ELEMENT_SIZES[type];
  const elements = new Uint8Array((words.length / WORD) * size);
  for (let from = 0, to = 0; from < words.length; from += WORD)
    for (let byte = 0; byte < size; byte++) elements[to++] = words[from + byte] ?? 0;
  return elements;
}

/** `file` is as the capturing gate leaves it. */
function readCapture(
  file: Pick<SharedFile, "read">,
  threads: number,
): Pick<CaptureResult, "reached" | "unreadable" | "elementType" | "statistics" | "data" | "states"> {
  const elementType = ELEMENTS[KINDS[file.read(0, 1).readUInt8()] ?? "none"];
  const [data, states] = [
    narrowed(file.read(WORD, WORD * threads), elementType),
    file.read(WORD * (threads + 1), threads),
  ];
  const size = ELEMENT_SIZES[elementType];
  const given = new Uint8Array(data.length);
  let [reached, unreadable] = [0, 0];
  for (let thread = 0; thread < threads; thread++) {
    if (states[thread] === CAPTURE_STATES.unreadable) unreadable++;
    if (states[thread] !== CAPTURE_STATES.captured) continue;
    for (let byte = 0; byte < size; byte++) given[reached * size + byte] = data[thread * size + byte] ?? 0;
    reached++;
  }
  const statistics = elementStatistics(decodeElements(given.subarray(0, reached * size), elementType), elementType);
  const base64 = (bytes: Uint8Array): string =>
    Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("base64");
  return { reached, unreadable, elementType, statistics, data: base64(data), states: base64(states) };
}

export class Capture {
  /** Set once the launch is held. */
  private running: { record: LaunchRecord; gate: LiveGate; kernel: string; threads: number } | undefined;
  private shared: { file: SharedFile; address: bigint } | "refused" | undefined;
  private result: CaptureResult | undefined;

  /** `isDue`: its gate belongs in the copies. One for a later launch waits for that. */
  constructor(
    readonly request: CaptureRequest,
    public isDue = request.launch === undefined,
  ) {}

  get launch(): number | undefined {
    return this.running?.record.launch;
  }

  /** For the launch that is to be captured, just before it is made. */
  async begin(stop: Stop, record: LaunchRecord, gate: LiveGate, kernel: string): Promise<Answer> {
    const threads = volume(record.grid) * volume(record.block);
    if (threads > MAX_CAPTURED_THREADS) throw captureErrors.tooManyThreads(threads, MAX_CAPTURED_THREADS);
    this.running = { record, gate, kernel, threads };
    const sharing = this.shared
      ? undefined
      : share(WORD + (WORD + 1) * threads, (shared) => (this.shared = shared ?? "refused"));
    if (sharing) return sharing;
    const isSet = typeof this.shared === "object" && (await gate.write(stop, "buffer", this.shared.address));
    if (!isSet || !(await gate.write(stop, "count", threads))) throw captureErrors.noMemory();
    return { order: "goAndWait" };
  }

  /** Once the launch has finished. `status` is the driver's. */
  async finish(stop: Stop, status: bigint): Promise<CaptureResult> {
    const { running, shared } = this;
    if (!running || typeof shared !== "object") throw captureErrors.noMemory();
    const { record, gate, kernel, threads } = running;
    await gate.write(stop, "count", 0);
    if (status !== 0n) throw captureErrors.launchFailed(record.launch);
    const { launch, grid, block } = record;
    return (this.result ??= { ...this.request, launch, kernel, grid, block, ...readCapture(shared.file, threads) });
  }

  close(): void {
    if (typeof this.shared === "object") this.shared.file.close();
    this.shared = undefined;
  }
}
