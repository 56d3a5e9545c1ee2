/** A value as the numbers that the array viewer draws. */
import { gridErrors } from "../../errors/grid";
import { ELEMENT_SIZES, type ElementType } from "../../protocol/elements";
import type { Display } from "./display/display";
import type { ArrayShape } from "./language";
import { asScalar } from "./providers/parts";
import { viewOf } from "./providers/providers";
import type { Reader } from "./reader";
import type { ScalarType } from "./types/type";
import { hasKind, type Value } from "./value";

const VECTOR_TYPE = /^(u?(char|short|int|long|longlong)|float|double|__half|__nv_bfloat16)[1-4](_\d+a)?$/;

function elementTypeOf(type: ScalarType): ElementType | undefined {
  if (type.kind === "float") return type.format;
  const name = `${type.kind !== "pointer" && type.isSigned ? "" : "u"}int${type.size * 8}`;
  return name in ELEMENT_SIZES ? (name as ElementType) : undefined;
}

/** The numbers in one element, which may itself be an array, one of CUDA's vector types, or a complex number. */
async function numbersIn(reader: Reader, value: Value): Promise<{ type?: ElementType; extents: number[] }> {
  const view = await viewOf(value, reader);
  const scalar = asScalar(value) ?? (view?.content ? undefined : view?.scalar);
  const isPacked = scalar?.place?.kind === "memory" && scalar.place.field;
  if (scalar)
    return {
      type: isPacked || scalar.type.size !== value.type.size ? undefined : elementTypeOf(scalar.type),
      extents: [],
    };
  const run = hasKind(value, "array") ? value : view?.heading ? undefined : view?.elements?.run;
  const members = hasKind(value, "record") && VECTOR_TYPE.test(value.type.tag) ? reader.fields(value) : [];
  const first = run ? reader.element(run, 0) : (view?.fields?.[0]?.value ?? (await members[0]?.read()));
  const length = run?.type.length ?? view?.fields?.length ?? members.length;
  if (!first || first.type.size * length !== value.type.size) return { extents: [] };
  const inner = await numbersIn(reader, first);
  return { type: inner.type, extents: [length, ...inner.extents] };
}

export async function arrayShapeOf(display: Display, value: Value, expression: string): Promise<ArrayShape> {
  const { reader } = display;
  const view = await viewOf(value, reader);
  const place = await display.placeOf(value, view);
  const [pointer, run] = [view?.tensor?.start ?? view?.scalar ?? value, view?.elements?.run ?? value];
  const first = hasKind(pointer, "pointer")
    ? await reader.target(pointer)
    : hasKind(run, "array") && reader.element(run, 0);
  if (!place || !first) throw gridErrors.notInMemory(expression);
  const { type: elementType, extents } = await numbersIn(reader.dry, first);
  const known = { place, elementType, elementName: first.type.name.replace(/^const /, "") };
  const tensor = view?.tensor;
  if (!tensor)
    return {
      ...known,
      shape: hasKind(run, "array") && run.type.length > 0 ? [run.type.length, ...extents] : undefined,
    };
  const [lanes = 1, ...more] = extents;
  const offsetOf = (at: number[]): number => tensor.offsetOf(at) * lanes + (at[tensor.shape.length] ?? 0);
  return {
    ...known,
    elementType: more.length > 0 ? undefined : elementType,
    shape: [...tensor.shape, ...extents],
    offsetOf,
  };
}
