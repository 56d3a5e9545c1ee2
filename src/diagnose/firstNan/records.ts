/** The lines that src/finder/finder.c writes. */
import type { Dim3 } from "../../protocol/coordinates";
import { NON_FINITE, type FloatFormat, type NonFinite } from "../../protocol/stores";

/** The first store of an instruction whose bits would be a NaN or an infinity, if they were of this format. */
export interface Sighting {
  /** 0 in a process without the launch hook. */
  launch: number;
  kernel: string;
  /** Absent where the instruction's function was not found. */
  code?: { cubin: string; function: string; offset: number };
  address: bigint;
  bits: bigint;
  format: FloatFormat;
  kind: NonFinite;
  /** Among the values of this format that the instruction stores. */
  element: number;
  block: Dim3;
  thread: Dim3;
}

export type FinderRecord =
  | { kind: "sighting"; sighting: Sighting }
  | { kind: "failure"; text: string }
  | { kind: "started" | "full" | "other" };

const FORMATS = ["float", "double", "half", "bf16"] as const;

export function parseRecord(line: string): FinderRecord {
  const [word, ...rest] = line.split(" ");
  if (word === "failure") return { kind: word, text: rest.join(": ") };
  if (word !== "sighting") return { kind: word === "started" || word === "full" ? word : "other" };
  const [launch, kernel = "", cubin = "-", name = "", offset, address = "0", bits = "0", ...numbers] = rest;
  const [format = 0, kind = 1, element = 0, bx = 0, by = 0, bz = 0, tx = 0, ty = 0, tz = 0] = numbers.map(Number);
  const sighting: Sighting = {
    ...{
      launch: Number(launch),
      kernel,
      code: cubin === "-" ? undefined : { cubin, function: name, offset: Number(offset) },
    },
    ...{
      address: BigInt(address),
      bits: BigInt(bits),
      format: FORMATS[format] ?? "float",
      kind: NON_FINITE[kind - 1] ?? "nan",
      element,
    },
    block: [bx, by, bz],
    thread: [tx, ty, tz],
  };
  return { kind: "sighting", sighting };
}
