import type { DebugProtocol } from "@vscode/debugprotocol";
import { debuggingErrors } from "../../errors/debugging";
import type { Context } from "../../session/stop";
import { inspect } from "../../session/values/inspector";
import type { Variable } from "../../session/values/variable";
import type { Adapter, Container } from "../adapter";
import { toMemoryReference } from "../convert";
import type { Handlers } from "../handler";
import type { Request } from "../request";

export const radixOf = (format?: DebugProtocol.ValueFormat): 16 | undefined => (format?.hex ? 16 : undefined);

export function toVariable(
  adapter: Adapter,
  context: Context,
  value: Variable,
): DebugProtocol.Variable & { addressSpace?: string } {
  const { children, length, expression, memory } = value;
  const container = children && { context, read: children, isIndexed: !!length, listed: new Map() };
  const isReadOnly = !context.stop.target.live || expression === undefined || value.unreadable;
  return {
    name: value.name,
    value: value.text,
    type: value.type,
    addressSpace: value.space,
    evaluateName: expression,
    variablesReference: container ? adapter.containers.add(container) : 0,
    indexedVariables: length,
    namedVariables: value.namedChildren,
    memoryReference: memory && toMemoryReference(memory),
    presentationHint: isReadOnly ? { attributes: ["readOnly"] } : undefined,
  };
}

export async function childNamed(container: Container, name: string): Promise<Variable | undefined> {
  if (container.listed.has(name)) return container.listed.get(name);
  const index = container.isIndexed ? /^\[(\d+)\]$/.exec(name)?.[1] : undefined;
  const values = await container.read(index === undefined ? { start: 0 } : { start: Number(index), count: 1 });
  return values.find((value) => value.name === name);
}

/** Answers with the value as read back, since the type may have changed what was assigned. */
async function assign(
  adapter: Adapter,
  request: Request,
  context: Context,
  target: string,
  text: string,
  radix?: 16,
): Promise<object> {
  await inspect(context, (language) => language.assign(target, text), { mayChange: true, cancel: request.cancelled });
  const { value, type, variablesReference, indexedVariables, namedVariables } = toVariable(
    adapter,
    context,
    await inspect(context, (language) => language.evaluate(target), { radix, mayChange: true }),
  );
  request.valuesChanged();
  return { value, type, variablesReference, indexedVariables, namedVariables };
}

export const variableHandlers: Handlers = {
  variables: {
    requires: ["variablesReference"],
    async run(adapter, { variablesReference, filter, start, count, format }: DebugProtocol.VariablesArguments) {
      const container = adapter.containers.get(variablesReference);
      if (filter === "indexed" && !container.isIndexed) return { variables: [] };
      const values = await container.read(
        { start: Math.max(start ?? 0, 0), count: count || undefined, filter },
        radixOf(format),
      );
      for (const value of values) container.listed.set(value.name, value);
      return { variables: values.map((value) => toVariable(adapter, container.context, value)) };
    },
  },
  setVariable: {
    requires: ["variablesReference", "name", "value"],
    needs: "live stop",
    async run(adapter, { variablesReference, name, value, format }: DebugProtocol.SetVariableArguments, request) {
      const container = adapter.containers.get(variablesReference);
      const target = (await childNamed(container, name))?.expression;
      if (target === undefined) throw debuggingErrors.notAssignable(name);
      return assign(adapter, request, container.context, target, value, radixOf(format));
    },
  },
  setExpression: {
    requires: ["expression", "value"],
    needs: "live stop",
    run: async (adapter, { expression, value, frameId, format }: DebugProtocol.SetExpressionArguments, request) =>
      assign(adapter, request, await adapter.contextOf(frameId), expression, value, radixOf(format)),
  },
};
