/** The one way to write where threads are, such as "block (0..3,*) warp 1 divergent". Every view's own text is one. */
import { focusErrors } from "../errors/focus";

const LEVELS = ["block", "thread", "device", "kernel", "grid", "launch", "sm", "warp", "lane", "line"] as const;
export type Level = (typeof LEVELS)[number];
export type Range = readonly [low: number, high: number];

export interface PlaceText {
  /** A kernel's. */
  name?: string;
  isDivergent?: boolean;
  /** For each axis that is given. */
  ranges: Partial<Record<Level, Range[]>>;
}

const RANGE = String.raw`(?:\d+(?:\.\.\d+)?|\*)`;
const TERM = new RegExp(String.raw`^([a-z]+)\s*(?:\(([^()]*)\)|\[([^[\]]*)\]|(${RANGE}(?:\s*,\s*${RANGE})*))?[\s,]*`);
const LEVEL_WORD = String.raw`(?:${LEVELS.join("|")})\s*[([\d*]`;
const LEADING_NAME = new RegExp(String.raw`^(?!divergent\b)([a-z_]\w*(?:::\w+)*)(?:<.*>)?:?\s+(?=${LEVEL_WORD})`, "i");

function parseRange(text: string): Range | undefined {
  if (text.trim() === "*") return [0, Infinity];
  const [, low, high = low] = /^\s*(\d{1,10})(?:\.\.(\d{1,10}))?\s*$/.exec(text) ?? [];
  return low === undefined ? undefined : [Number(low), Number(high)];
}

/** The Call Stack writes "(kernel 1, GPU 0)", and the picker "Kernel 1: name". */
function withPlainKernel(text: string): string {
  return text.replace(/\(kernel (\d+), GPU (\d+)\)/, "kernel $1 device $2").replace(/^(kernel \d+): .*/i, "$1");
}

export function parsePlace(text: string): PlaceText {
  const plain = withPlainKernel(text.trim());
  const [lead = "", name] = LEADING_NAME.exec(plain) ?? [];
  const isName = name !== undefined && !LEVELS.some((level) => new RegExp(`^${level}\\d*$`, "i").test(name));
  const place: PlaceText = { ranges: {}, ...(isName && { name }) };
  for (let rest = plain.slice(isName ? lead.length : 0).toLowerCase(); rest !== "";) {
    const [term = "", word = "", round, square, bare] = TERM.exec(rest) ?? [];
    const [level, numbers] = [LEVELS.find((each) => each === word), round ?? square ?? bare];
    const refuse = (problem: string): Error => focusErrors.unreadable(text, problem);
    if (word === "divergent" && numbers === undefined) place.isDivergent = true;
    else if (numbers === undefined) throw refuse(`"${rest}" is not a name followed by numbers`);
    else if (!level) throw refuse(`"${word}" is none of ${LEVELS.join(", ")}`);
    else if (place.ranges[level]) throw refuse(`${level} is given twice`);
    else {
      const [ranges, hasAxes] = [numbers.split(",").map(parseRange), level === "block" || level === "thread"];
      if (ranges.length > (hasAxes ? 3 : 1) || !ranges.every((range) => range !== undefined))
        throw refuse(
          `${level} takes ${hasAxes ? "one to three whole numbers or ranges" : "one whole number or range"}`,
        );
      place.ranges[level] = ranges;
    }
    rest = rest.slice(term.length);
  }
  return place;
}

/** For where an expression may stand too. A lone "divergent" may be a variable. */
export function asPlace(text: string): PlaceText | undefined {
  try {
    const place = parsePlace(text);
    // `block[3]` is C++ as well.
    return Object.keys(place.ranges).length > 0 && !/^\s*\w+\[[^[\]]*\]\s*$/.test(text) ? place : undefined;
  } catch {
    return undefined;
  }
}

/** Whether it asks for whichever threads fit, and not for one by its coordinates. */
export function isPattern({ ranges, isDivergent }: PlaceText): boolean {
  return (
    !!isDivergent || !!ranges.line || Object.values(ranges).some((axes) => axes.some(([low, high]) => low !== high))
  );
}

export function admits({ ranges }: PlaceText, level: Level, ...index: (number | undefined)[]): boolean {
  return (ranges[level] ?? []).every(([low, high], axis) => {
    const value = index[axis];
    return value !== undefined && value >= low && value <= high;
  });
}

export function admitsKernel(place: PlaceText, kernel: { device: number; kernel: number; name: string }): boolean {
  return (
    admits(place, "device", kernel.device) && admits(place, "kernel", kernel.kernel) && isNamed(kernel, place.name)
  );
}

/** With or without its namespaces and template arguments. */
export function isNamed(kernel: { name: string }, name: string | undefined): boolean {
  return name === undefined || `::${kernel.name.replace(/[<(].*/, "")}`.endsWith(`::${name}`);
}
