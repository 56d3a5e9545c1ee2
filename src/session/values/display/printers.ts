/** The user's Python pretty-printers, for the host's types that have no provider. */
import { ignoreRefusal } from "../../../errors/debugging";
import type { Commands } from "../../../gdb/commands";
import {
  createVariableObject,
  deleteVariableObject,
  evaluate,
  hasPython,
  listChildren,
  type VariableObject,
} from "../../../gdb/variables";
import { debuggerText } from "../evaluation/delegate";
import { sessionFacts } from "../knowledge";
import type { Reader } from "../reader";
import type { Value } from "../value";
import type { Children, Page, Variable } from "../variable";

const MAX_PAGE = 1000;
const ACCESS_SECTION = /^(public|private|protected)$/;

/** The value's expression, if a printer takes values of its type. */
async function printable(reader: Reader, value: Value): Promise<string | undefined> {
  const {
    gdb,
    context: { stop },
  } = reader;
  if (reader.onGpu || !(await sessionFacts(stop).once("python", () => hasPython(gdb)))) return undefined;
  const expression = await debuggerText(reader, value).catch(ignoreRefusal);
  const ask = async (text: string): Promise<boolean> => {
    const object = await createVariableObject(gdb, text).catch(ignoreRefusal);
    if (object) await deleteVariableObject(gdb, object.id);
    return object?.printed ?? false;
  };
  return expression && (await sessionFacts(stop).once(`printer for ${value.type.name}`, () => ask(expression)))
    ? expression
    : undefined;
}

export async function printedByPython(reader: Reader, value: Value): Promise<string | undefined> {
  const expression = await printable(reader, value);
  return expression && (await evaluate(reader.gdb, expression)).replace(/\s*\n\s*/g, " ");
}

/** `later` runs a job in the same frame. A printer's children have no expressions, so their objects last for the stop. */
export async function childrenByPython(
  reader: Reader,
  value: Value,
  page: Page,
  later: Later,
): Promise<Variable[] | undefined> {
  const { gdb, context } = reader;
  const expression = await printable(reader, value);
  if (!expression) return undefined;
  const object = await createVariableObject(gdb, expression);
  context.stop.onEnd((stopped) => deleteVariableObject(stopped, object.id));
  return childrenOfObject(gdb, object, page, later);
}

type Later = (job: (gdb: Commands) => Promise<Variable[]>) => Promise<Variable[]>;

export async function childrenOfObject(
  gdb: Commands,
  parent: VariableObject,
  { start, count = MAX_PAGE }: Page,
  later: Later,
): Promise<Variable[]> {
  const width = parent.displayHint === "map" ? 2 : 1;
  const listed = await listChildren(gdb, parent.id, start * width, (start + count) * width + 1);
  const childrenOf =
    (object: VariableObject, first?: number): Children =>
    (page) =>
      later((next) => childrenOfObject(next, object, first === undefined ? page : { start: first }, later));
  const variables: Variable[] = [];
  for (const [index, child] of listed.slice(0, count * width).entries()) {
    if (child.type === undefined && ACCESS_SECTION.test(child.label)) {
      variables.push(...(await childrenOfObject(gdb, child, { start: 0 }, later)));
    } else if (index % width === width - 1) {
      const key = width === 2 ? listed[index - 1]?.text : undefined;
      const expandable = child.childCount > 0 || (child.printed && child.displayHint !== "string");
      const name = key === undefined || key === "{...}" ? child.label : `[${key}]`;
      variables.push({
        name,
        text: child.text,
        type: child.type,
        children: expandable ? childrenOf(child) : undefined,
      });
    }
  }
  const hasMore = count === MAX_PAGE && listed.length > count * width;
  return hasMore
    ? [...variables, { name: "[more]", text: "", children: childrenOf(parent, start + count) }]
    : variables;
}
