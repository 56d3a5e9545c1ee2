/**
 * The headers of the fat binaries that nvcc embeds: what `cuobjdump FILE` lists, without needing cuobjdump.
 * NVIDIA does not publish the layout, so anything unexpected throws, and then nothing is claimed about the file.
 */
import type { BinaryFile, Section } from "../../host/binaryFile";

export interface Image {
  isMachineCode: boolean;
  /** 90 for sm_90. */
  architecture: number;
  /** `a` runs on that architecture alone, `f` on its family. */
  suffix: "" | "a" | "f";
}

/** The GPU code of one source file, or of one device link. */
export interface Unit {
  /** As given to nvcc, which records it only under -G and -lineinfo. */
  source?: string;
  /** `-G -dopt=on` leaves the same marks as `-lineinfo`, and gives no more. */
  debugInfo: "full" | "lines" | "none";
  images: Image[];
}

const MAGIC = 0xba55ed50;
const FATBIN_HEADER_BYTES = 16;
const IMAGE_HEADER_BYTES = 64;
const KIND = { machineCode: 2, forLinkTime: 8 };
/** What a link with -dlto calls its result, unless it was given -lineinfo. */
const OPTIMISED_LINK = "lto";
const FLAGS = { debug: 0x2, compressed: 0x2000 | 0x8000, specific: 0x10_0000, family: 0x20_0000 };
/** A cubin with no function in it is smaller than this. */
const EMPTY_CUBIN_BYTES = 4096;

function unknownFormat(): Error {
  return new Error("its GPU code is in a form that Lanewise does not know");
}

interface Entry extends Image {
  name: string;
  isDebug: boolean;
  isEmpty: boolean;
  /** The compiler's own form, which -dlto keeps for the linker. No GPU runs it. */
  isForLinker: boolean;
  end: number;
}

async function readEntry(file: Pick<BinaryFile, "read">, offset: number): Promise<Entry> {
  const header = await file.read({ offset, size: IMAGE_HEADER_BYTES });
  const [headerBytes, flags] = [header.readUInt32LE(4), header.readUInt32LE(40)];
  const [nameAt, nameBytes] = [header.readUInt32LE(32), header.readUInt32LE(36)];
  if (headerBytes < IMAGE_HEADER_BYTES || nameAt + nameBytes > headerBytes) throw unknownFormat();
  const payload = { offset: offset + headerBytes, size: Number(header.readBigUInt64LE(8)) };
  const name = nameBytes > 0 ? (await file.read({ offset: offset + nameAt, size: nameBytes })).toString() : "";
  const isMachineCode = header.readUInt16LE(0) === KIND.machineCode;
  // nvcc links every program with a device-link image, usually empty. Its name is its inputs, each with a space after.
  const isEmpty =
    flags & FLAGS.compressed
      ? name.endsWith(" ") && header.readBigUInt64LE(56) < EMPTY_CUBIN_BYTES
      : isMachineCode && payload.size < EMPTY_CUBIN_BYTES && !(await file.read(payload)).includes(".text.");
  return {
    ...{ name, isMachineCode, isEmpty, architecture: header.readUInt32LE(28), isDebug: (flags & FLAGS.debug) !== 0 },
    isForLinker: header.readUInt16LE(0) === KIND.forLinkTime,
    suffix: flags & FLAGS.specific ? "a" : flags & FLAGS.family ? "f" : "",
    end: payload.offset + payload.size,
  };
}

/** The units in a section, without those that hold no code. */
export async function readUnits(file: Pick<BinaryFile, "read">, section: Section): Promise<Unit[]> {
  const units: Unit[] = [];
  for (let offset = section.offset; offset + FATBIN_HEADER_BYTES <= section.offset + section.size;) {
    const header = await file.read({ offset, size: FATBIN_HEADER_BYTES });
    if (header.readBigUInt64LE(0) === 0n) {
      offset += 8;
      continue;
    }
    if (header.readUInt32LE(0) !== MAGIC || header.readUInt16LE(6) < FATBIN_HEADER_BYTES) throw unknownFormat();
    offset += header.readUInt16LE(6);
    const images: Entry[] = [];
    for (const end = offset + Number(header.readBigUInt64LE(8)); offset < end;) {
      const entry = await readEntry(file, offset);
      images.push(entry);
      offset = entry.end;
    }
    const name = images.find((image) => image.name && image.name !== OPTIMISED_LINK)?.name;
    const debugInfo = images.some(({ isDebug }) => isDebug) ? "full" : name ? "lines" : "none";
    const hasCode = images.length > 0 && !images.some(({ isEmpty }) => isEmpty);
    const source = name?.endsWith(" ") ? undefined : name;
    if (hasCode) units.push({ source, debugInfo, images: images.filter(({ isForLinker }) => !isForLinker) });
  }
  return units;
}

export function runsOn({ isMachineCode, architecture, suffix }: Image, gpu: number): boolean {
  if (suffix === "a") return architecture === gpu;
  const sameFamily = Math.floor(architecture / 10) === Math.floor(gpu / 10);
  return architecture <= gpu && (sameFamily || (!isMachineCode && suffix !== "f"));
}

export function architectureName({ isMachineCode, architecture, suffix }: Image): string {
  return `${isMachineCode ? "sm" : "compute"}_${architecture}${suffix}`;
}
