/** What ptxas records of a -G build's PTX registers: which hardware registers hold each, and the PTX itself. */
import { Cursor } from "./cursor";
import type { Section } from "./sections";

/** A hardware register holds a part of a PTX register from the instruction after `start` up to `end`. */
interface Stay {
  part: number;
  /** The kind of place is in the top byte. */
  place: number;
  start: number;
  end: number;
}

/** A hardware register, or the upper or lower half of one. */
export interface RegisterPart {
  register: number;
  half?: "low" | "high";
}

const [HALF_REGISTER, WHOLE_REGISTER] = [4, 5];

function readStays(bytes: Buffer, wanted: string): Map<string, Stay[]> {
  const [cursor, stays] = [new Cursor(bytes), new Map<string, Stay[]>()];
  while (cursor.at < bytes.length && stays.size === 0) {
    const isWanted = cursor.text() === wanted;
    for (let left = cursor.fixed(4); left > 0; left--) {
      const [part, name] = [cursor.fixed(4), isWanted ? cursor.text() : cursor.skipText()];
      const stay = { part, place: cursor.fixed(4), start: cursor.fixed(4), end: cursor.fixed(4) };
      if (name) stays.set(name, [...(stays.get(name) ?? []), stay]);
    }
  }
  return stays;
}

/** The lines of the text end in NUL. */
function ptxOf(sections: Section[], name: string): string {
  for (const { bytes } of sections.filter((each) => each.name.startsWith(".nv_debug_ptx_txt"))) {
    // A function that is called before it is defined is declared first.
    for (let at = -1; (at = bytes.indexOf(` ${name}(`, at + 1, "latin1")) >= 0;) {
      const [opening, semicolon, end] = ["{", ";", "\0$L__func_end"].map((text) => bytes.indexOf(text, at, "latin1"));
      if ((opening ?? 0) < (semicolon ?? 0) && end && end >= 0) return bytes.toString("latin1", at, end);
    }
  }
  return "";
}

export class RegisterMap {
  private readonly stays: Map<string, Stay[]>;
  /** The source of each `mov` to a register. */
  private readonly moves = new Map<string, string[]>();
  private readonly ptx: string;

  constructor(sections: Section[], name: string) {
    const map = sections.find((each) => each.name === ".nv_debug_info_reg_sass");
    this.stays = map ? readStays(map.bytes, name) : new Map<string, Stay[]>();
    this.ptx = ptxOf(sections, name);
    for (const [, target = "", source = ""] of this.ptx.matchAll(/\0mov\.\w+\s+(%\w+),\s*([^;]+);/g))
      this.moves.set(target, [...(this.moves.get(target) ?? []), source]);
  }

  /** Where ways join, each copies its value into one such register, from which the joined value is then taken. */
  isCarrier(register: string): boolean {
    return (this.moves.get(register)?.length ?? 0) > 1;
  }

  carrierOf(register: string): string | undefined {
    const [source, other] = this.moves.get(register) ?? [];
    return source && !other && this.isCarrier(source) ? source : undefined;
  }

  /** Whether a literal zero can get there by copying alone. */
  mayBeLiteralZero(register: string): boolean {
    const sources = new Set([register]);
    for (const each of sources) for (const source of this.moves.get(each) ?? []) sources.add(source);
    return [...sources].some((source) => /^0([fdx]0+)?$/i.test(source));
  }

  isParameter(register: string): boolean {
    return new RegExp(`\0ld\\.param\\.\\w+\\s+${register},`).test(this.ptx);
  }

  /** The lowest part first. Nothing unless all of it is there. `isJumpedTo`: what precedes `offset` need not have run. */
  partsOf(register: string, size: number, offset: number, isJumpedTo: boolean): RegisterPart[] | undefined {
    const holds = ({ start, end }: Stay): boolean =>
      isJumpedTo ? start <= offset && offset < end : start < offset && offset <= end;
    const parts = Array.from({ length: Math.ceil(size / 4) }, (_, part): RegisterPart | undefined => {
      const { place = 0 } = this.stays.get(register)?.find((stay) => stay.part === part && holds(stay)) ?? {};
      const [kind, number] = [place >>> 24, place & 0xffffff];
      if (kind === HALF_REGISTER) return { register: number >> 1, half: number % 2 ? "high" : "low" };
      return kind === WHOLE_REGISTER ? { register: number } : undefined;
    });
    return parts.includes(undefined) ? undefined : parts.flatMap((part) => part ?? []);
  }
}
