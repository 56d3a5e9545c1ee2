/** Many values in few words: statistics and the ones that stand out. */
import { formatDim, formatThread } from "../protocol/coordinates";
import { decodeElements, formatElement } from "../protocol/elements";
import type { AcrossResult, ArrayResult, FindResult, LaneValue } from "../protocol/messages";
import { groupBy } from "../session/grid/groupBy";

const [MOST_GROUPS, MOST_EXAMPLES, FIRST_ELEMENTS] = [8, 4, 8];

const firstOf = (names: string[], total = names.length): string =>
  names.slice(0, MOST_EXAMPLES).join(", ") + (total > MOST_EXAMPLES ? ", …" : "");

/** Threads with one value are one line, rarest first, with what is not a finite number before all. */
export function acrossSummary({ block, values, summary, frame }: AcrossResult): string {
  const textOf = ({ value, error }: LaneValue): string => value ?? `<${error}>`;
  const isOdd = ([first]: [LaneValue, ...LaneValue[]]): number => Number(/^(-?(nan|inf)|<)/.test(textOf(first)));
  const groups = groupBy(values, (lane) => lane.digest ?? textOf(lane)).sort(
    (a, b) => isOdd(b) - isOdd(a) || a.length - b.length,
  );
  const lines = groups
    .slice(0, MOST_GROUPS)
    .map(
      (lanes) => `  ${textOf(lanes[0])} in ${lanes.length}: ${firstOf(lanes.map(({ thread }) => formatDim(thread)))}`,
    );
  const rest = groups.length > MOST_GROUPS ? [`  … ${groups.length - MOST_GROUPS} more values`] : [];
  return [
    `${values.length} threads of block ${formatDim(block)}${frame ? `, read in ${frame}` : ""}: ${summary}`,
    ...lines,
    ...rest,
  ].join("\n");
}

export function findSummary({ matches, searched, resident, unreadable, ended, frame }: FindResult): string {
  const caveats = [
    ended !== "complete" && `The search ended early (${ended}).`,
    unreadable > 0 && `It could not be evaluated in ${unreadable}${frame ? `, read in ${frame}` : ""}.`,
  ];
  const head = [
    `True in ${matches.length} of ${searched} threads searched; ${resident} are resident.`,
    ...caveats.filter(Boolean),
  ].join(" ");
  return [head, ...matches.map((match) => `  kernel ${match.kernel} ${formatThread(match)}`)].join("\n");
}

export function arraySummary(
  { shape, elementType, space, statistics }: Omit<ArrayResult, "data">,
  bytes: Buffer,
): string {
  const elements = decodeElements(bytes, elementType);
  const subscripts = (index: number): string =>
    shape
      .map(
        (extent, axis) =>
          `[${Math.floor(index / shape.slice(axis + 1).reduce((product, each) => product * each, 1)) % extent}]`,
      )
      .join("");
  const where = (test: (value: number | bigint) => boolean, most: number): string[] => {
    const found: string[] = [];
    for (let index = 0; index < elements.length && found.length < most; index++)
      if (test(elements[index] ?? 0)) found.push(subscripts(index));
    return found;
  };
  const { min, max, mean, nans, infinities } = statistics;
  const extreme = (name: string, text: string): string => {
    const wanted = elementType.endsWith("int64")
      ? BigInt(text)
      : elementType === "double" || elementType.includes("int")
        ? Number(text)
        : Math.fround(Number(text));
    return `${name} ${text} at ${where((value) => value === wanted, 1).join()}`;
  };
  const first = Array.from<number | bigint>(elements.subarray(0, FIRST_ELEMENTS)).map((value) =>
    formatElement(value, elementType),
  );
  return [
    `${shape.join(" × ")} ${elementType} in ${space} memory`,
    min !== undefined && max !== undefined && `${extreme("min", min)}, ${extreme("max", max)}, mean ${mean}`,
    `${nans} NaN${nans > 0 ? ` at ${firstOf(where(Number.isNaN, MOST_EXAMPLES), nans)}` : ""}`,
    `${infinities} infinite${
      infinities > 0
        ? ` at ${firstOf(
            where((value) => Math.abs(Number(value)) === Infinity, MOST_EXAMPLES),
            infinities,
          )}`
        : ""
    }`,
    `first: ${first.join(", ")}${elements.length > FIRST_ELEMENTS ? ", …" : ""}`,
  ]
    .filter(Boolean)
    .join("\n");
}
