/** The views' data as console text, for editors that have only a console. */
import { formatDim, formatThread, volume } from "../protocol/coordinates";
import { decodeElements, formatElement } from "../protocol/elements";
import { formatAddress, formatMask } from "../protocol/hex";
import type { AcrossResult, ArrayResult, GpuListing, FindResult, Focus } from "../protocol/messages";
import type { LaneInfo, Place, ThreadLocation, WarpInfo } from "../protocol/messages";

const SHOWN_ROWS = 16;
const SHOWN_COLUMNS = 16;

function table(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

const placeText = ({ path, line }: Place): string => (path ? `${path}:${line}` : "no source");

export function focusLine(focus: Omit<Focus, "threadId">): string {
  const { kernelName, kernel, device, sm, warp, lane, launch } = focus;
  const hardware = `device ${device} sm ${sm} warp ${warp} lane ${lane}`;
  return `${kernelName}: kernel ${kernel} ${formatThread(focus)}, ${hardware}${launch ? `, launch ${launch}` : ""}`;
}

export function acrossTable({ block, values, summary, frame }: AcrossResult): string {
  const rows = values.map(({ thread, state, value, error, previous }) => [
    formatDim(thread),
    value ?? `<${error}>`,
    [state === "divergent" && state, previous && `was ${previous}`].filter(Boolean).join(", "),
  ]);
  return `block ${formatDim(block)}: ${summary}\n${table(rows)}${frame ? `\nRead in ${frame}.` : ""}`;
}

export function findReport({ matches, searched, unreadable, resident, ended }: FindResult): string {
  const notes = [
    unreadable > 0 && `${unreadable} could not be read`,
    ended !== "complete" && `stopped early: ${ended}`,
  ];
  const head = [
    `${matches.length} found in ${searched} of ${resident} resident threads`,
    ...notes.filter(Boolean),
  ].join("; ");
  return [head, ...matches.map((match) => `cuda kernel ${match.kernel} ${formatThread(match)}`)].join("\n");
}

export function locationsTable(locations: ThreadLocation[]): string {
  const rows = locations.map((row) => [
    ...[`${row.kernel} ${row.kernelName}`, String(row.threads), String(row.waiting), placeText(row)],
    formatThread(row.representative),
  ]);
  return table([["Kernel", "Threads", "At barrier", "Place", "First"], ...rows]);
}

export function gpuReport({ devices, kernels }: GpuListing): string {
  const lines = devices.flatMap(({ device, name, architecture, sms }) => [
    `device ${device}: ${name}, ${architecture}, ${sms} SMs`,
    ...kernels
      .filter((kernel) => kernel.device === device)
      .map(({ kernel, name, gridDim, isGridSizeUnknown, blockDim, clusterDim, residentBlocks }) => {
        const least = isGridSizeUnknown ? "at least " : "";
        const sizes = `grid ${least}${formatDim(gridDim)} block ${formatDim(blockDim)}${clusterDim ? ` cluster ${formatDim(clusterDim)}` : ""}`;
        return `  kernel ${kernel}: ${name}, ${sizes}, ${residentBlocks} of ${least}${volume(gridDim)} blocks resident`;
      }),
  ]);
  return lines.join("\n") || "No GPU is in use yet.";
}

export function warpsTable(warps: WarpInfo[]): string {
  const rows = warps.map((row) => [
    `${row.index}`,
    `${row.warp}`,
    formatMask(row.activeMask),
    formatMask(row.divergentMask),
    placeText(row),
  ]);
  return table([["Index", "Slot", "Active", "Divergent", "Place"], ...rows]);
}

export function lanesTable(lanes: LaneInfo[]): string {
  const rows = lanes.map((row) => [
    `${row.lane}`,
    formatDim(row.thread),
    row.state,
    row.state === "exited" ? "" : placeText(row),
  ]);
  return table([["Lane", "Thread", "State", "Place"], ...rows]);
}

export function arrayReport({ shape, elementType, statistics }: Omit<ArrayResult, "data">, bytes: Buffer): string {
  const elements = decodeElements(bytes, elementType);
  const columns = shape.length > 1 ? (shape.at(-1) ?? 1) : SHOWN_COLUMNS;
  const rows = Array.from({ length: Math.min(SHOWN_ROWS, Math.ceil(elements.length / columns)) }, (_, row) => {
    const cells = elements.subarray(row * columns, row * columns + Math.min(columns, SHOWN_COLUMNS));
    return [
      ...Array.from<number | bigint>(cells).map((cell) => formatElement(cell, elementType)),
      columns > SHOWN_COLUMNS ? "…" : "",
    ];
  });
  const { min = "none", max = "none", mean = "none", nans, infinities } = statistics;
  const head = `${elementType} ${shape.join(" × ")}: min ${min}, max ${max}, mean ${mean}, ${nans} NaN, ${infinities} Inf`;
  return [head, table(rows), ...(elements.length > SHOWN_ROWS * columns ? ["…"] : [])].join("\n");
}

export function hexDump(address: bigint, bytes: Buffer): string {
  const rows = Array.from({ length: Math.ceil(bytes.length / 16) }, (_, row) => [
    formatAddress(address + BigInt(row * 16)),
    bytes.toString("hex", row * 16, row * 16 + 16).replace(/..(?!$)/g, "$& "),
  ]);
  return table(rows);
}
