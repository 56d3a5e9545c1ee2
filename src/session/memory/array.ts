/** Reads a pointer or array as a tensor. */
import { setTimeout as sleep } from "node:timers/promises";
import { gridErrors } from "../../errors/grid";
import { storeErrors } from "../../errors/stores";
import { decodeElements, ELEMENT_SIZES, elementStatistics, type ElementType } from "../../protocol/elements";
import { formatAddress } from "../../protocol/hex";
import { MAX_ARRAY_BYTES, type ArrayRequest, type ArrayResult } from "../../protocol/messages";
import { shortName } from "../frameNames";
import { frameOf } from "../stack";
import type { Context } from "../stop";
import { frameKnowing, inspect } from "../values/inspector";
import type { ArrayShape, Language } from "../values/language";
import { FLOATS } from "../values/types/builtins";
import { readMemory, spaceOf } from "./bytes";

/** Parts of a tensor that lie further apart than this are read one by one. */
const MAX_GAP_BYTES = 64 * 1024;

interface Layout extends Pick<ArrayShape, "place" | "offsetOf"> {
  elementType: ElementType;
  shape: number[];
  pitch?: number;
  slicePitch?: number;
}

async function layOut(language: Language, request: ArrayRequest): Promise<Layout> {
  const { expression } = request;
  const own = await language.shapeOf(expression);
  const { place, offsetOf } = own;
  const elementType = request.elementType ?? own.elementType;
  if (!elementType) throw gridErrors.needsElementType(own.elementName);
  const count = (what: string, extent: string | number): Promise<number> => language.count(what, String(extent));
  const given =
    request.shape && (await Promise.all(request.shape.map((extent) => count("Each extent of the shape", extent))));
  const sameSize = own.elementType && ELEMENT_SIZES[own.elementType] === ELEMENT_SIZES[elementType];
  const shape = given ?? (sameSize ? own.shape : undefined);
  if (!shape) throw gridErrors.needsShape(expression);
  if (shape.length > 3) throw gridErrors.tooManyDimensions(expression);
  const pitch = request.pitch ? await count("The pitch", request.pitch) : undefined;
  const slicePitch = request.slicePitch ? await count("The slice pitch", request.slicePitch) : undefined;
  if (!offsetOf) return { place, elementType, shape, pitch, slicePitch };
  const isItsOwn =
    sameSize && !pitch && !slicePitch && shape.every((extent, axis) => extent <= (own.shape?.[axis] ?? 0));
  if (!isItsOwn || shape.length !== own.shape?.length) throw gridErrors.hasOwnLayout(expression, own.shape ?? []);
  return { place, elementType, shape, offsetOf };
}

async function layoutOf(context: Context, request: ArrayRequest): Promise<Layout & { level: number }> {
  const knowing = await frameKnowing(context, request.expression);
  return { ...(await inspect(knowing, (language) => layOut(language, request))), level: knowing.frame };
}

async function readSpan(context: Context, { place }: Layout, start: number, length: number): Promise<Buffer> {
  const access = { ...place, address: place.address + BigInt(start), stop: context.stop, through: context.owner };
  const { bytes, refusal } = await readMemory(access, length);
  if (refusal) throw gridErrors.partlyReadable(bytes.length, length, refusal);
  return bytes;
}

/** Row by row, from wherever the tensor's layout puts each element. */
async function gather(context: Context, layout: Layout, offsetOf: (coordinates: number[]) => number): Promise<Buffer> {
  const [{ shape }, size] = [layout, ELEMENT_SIZES[layout.elementType]];
  const count = shape.reduce((product, extent) => product * extent, 1);
  if (count * size > MAX_ARRAY_BYTES) throw gridErrors.tooLarge(count * size, MAX_ARRAY_BYTES);
  const offsets = new Float64Array(count);
  const at = shape.map(() => 0);
  for (let index = 0; index < count; index++) {
    offsets[index] = offsetOf(at) * size;
    for (let axis = at.length - 1; axis >= 0 && ++(at[axis] as number) === shape[axis]; axis--) at[axis] = 0;
  }
  const spans: { start: number; bytes: Buffer }[] = [];
  const sorted = offsets.toSorted();
  for (let [first, next] = [0, 1]; first < count; next++) {
    const [start = 0, last = 0, following = Infinity] = [sorted[first], sorted[next - 1], sorted[next]];
    if (following - last <= MAX_GAP_BYTES && following + size - start <= MAX_ARRAY_BYTES) continue;
    spans.push({ start, bytes: await readSpan(context, layout, start, last + size - start) });
    first = next;
  }
  const packed = Buffer.alloc(count * size);
  let span = spans[0];
  for (const [index, offset] of offsets.entries()) {
    if (!span || offset < span.start || offset >= span.start + span.bytes.length)
      span = spans.findLast(({ start }) => start <= offset);
    for (let byte = 0; span && byte < size; byte++)
      packed[index * size + byte] = span.bytes[offset - span.start + byte] ?? 0;
  }
  return packed;
}

async function readPacked(context: Context, layout: Layout): Promise<Buffer> {
  const [columns = 1, rows = 1, slices = 1] = layout.shape.toReversed();
  const rowBytes = columns * ELEMENT_SIZES[layout.elementType];
  const { pitch = rowBytes, slicePitch = pitch * rows } = layout;
  const sliceBytes = (rows - 1) * pitch + rowBytes;
  if (pitch < rowBytes) throw gridErrors.pitchTooSmall("pitch", pitch, rowBytes);
  if (slicePitch < sliceBytes) throw gridErrors.pitchTooSmall("slice pitch", slicePitch, sliceBytes);
  const span = (slices - 1) * slicePitch + sliceBytes;
  const bytes = await readSpan(context, layout, 0, span);
  if (span === slices * rows * rowBytes) return bytes;
  const packed = Buffer.alloc(slices * rows * rowBytes);
  for (let row = 0; row < slices * rows; row++) {
    const start = Math.floor(row / rows) * slicePitch + (row % rows) * pitch;
    bytes.copy(packed, row * rowBytes, start, start + rowBytes);
  }
  return packed;
}

/** An expression for the memory of one element. `at` has a subscript for each dimension. */
export async function elementAt(context: Context, request: ArrayRequest, at: number[]): Promise<string> {
  const layout = await layoutOf(context, request);
  const { place, shape, elementType, offsetOf } = layout;
  if (at.length !== shape.length || at.some((index, axis) => index >= (shape[axis] ?? 0)))
    throw gridErrors.noSuchElement(at, shape);
  if (place.space === "shared" || place.space === "local") throw storeErrors.notInGlobalMemory(false, place.space);
  const [size, [columns = 1, rows = 1], [column = 0, row = 0, slice = 0]] = [
    ELEMENT_SIZES[elementType],
    shape.toReversed(),
    at.toReversed(),
  ];
  const { pitch = columns * size, slicePitch = pitch * rows } = layout;
  const offset = offsetOf ? offsetOf(at) * size : slice * slicePitch + row * pitch + column * size;
  const type = Object.values(FLOATS).find(({ format }) => format === elementType)?.name ?? `${elementType}_t`;
  return `*(${type}*)${formatAddress(place.address + BigInt(offset))}`;
}

export async function readArray(
  context: Context,
  request: ArrayRequest,
): Promise<Omit<ArrayResult, "data"> & { bytes: Buffer }> {
  const layout = await layoutOf(context, request);
  const caller =
    layout.level === context.frame ? undefined : (await frameOf({ ...context, frame: layout.level })).function;
  const bytes = await (layout.offsetOf ? gather(context, layout, layout.offsetOf) : readPacked(context, layout));
  const { place, shape, elementType } = layout;
  const space = await spaceOf({ ...place, stop: context.stop, through: context.owner });
  const statistics = elementStatistics(decodeElements(bytes, elementType), elementType);
  // A step that came meanwhile should not wait for megabytes to be sent that nobody will look at.
  await sleep(1);
  context.stop.throwIfOver();
  return {
    shape,
    elementType,
    space,
    address: formatAddress(place.address),
    statistics,
    bytes,
    frame: caller && shortName(caller),
  };
}
