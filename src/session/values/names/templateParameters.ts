/** nvcc records no template parameters. Their values are in the function's name, and their names in the source. */
import { withoutArguments } from "../../../gdb/frames";
import { masked, parseTemplate, splitList } from "../../../gdb/typeNames";

export interface TemplateArgument {
  isType: boolean;
  /** The declared type of a value, such as `size_t`. */
  declared: string;
  text: string;
}

/** `a<1>::f<2>(int)::{lambda()#1}` has the scopes `a<1>` and `f<2>`, among others. */
function scopesOf(functionName: string): string[] {
  const mask = masked(functionName).replace(/\([^()]*\)/g, (group) => "_".repeat(group.length));
  let start = 0;
  return mask.split("::").map(({ length }) => {
    const scope = withoutArguments(functionName.slice(start, (start += length + 2) - 2));
    return scope.slice(masked(scope).lastIndexOf(" ") + 1);
  });
}

/** The parameters of the last template in `code` that declares `name`, or a member of it. */
function parametersOf(code: string, name: string): string[] | undefined {
  const declares = new RegExp(
    String.raw`^[^;{}]*?\b(?:(?:struct|class|union)\b[^;{}:<]*?\b${name}\b\s*(<)?|${name}\s*(?:\(|<([^;{}()]*)>\s*::))`,
  );
  for (const { 0: opening, index } of [...code.matchAll(/\btemplate\s*</g)].reverse()) {
    const rest = code.slice(index + opening.length);
    let depth = 1;
    const end = [...rest.slice(0, 4096)].findIndex(
      (sign) => (depth += Number(sign === "<") - Number(sign === ">")) === 0,
    );
    const match = end < 0 ? null : declares.exec(rest.slice(end + 1));
    // Of two headers in a row, the first is the class's and the second the member's.
    const isMembersOwn = />\s*$/.test(code.slice(0, index)) && match?.[2] !== undefined;
    if (!match || isMembersOwn) continue;
    const parameters = splitList(rest.slice(0, end)).map((parameter) => parameter.replace(/\s*=[^]*/, ""));
    const repeated = match[2] && splitList(match[2]);
    // A specialisation has its parameters in other positions than its arguments.
    const isSpecialised = match[1] || (repeated && repeated.some((each, at) => !parameters[at]?.endsWith(each)));
    return isSpecialised ? undefined : parameters;
  }
  return undefined;
}

/** `code` is the source up to the frame's line. */
export function templateArguments(functionName: string, code: string): Map<string, TemplateArgument> {
  const found = new Map<string, TemplateArgument>();
  for (const { template, parameters: given } of scopesOf(functionName).map(parseTemplate)) {
    const parameters = given.length > 0 && /^\w+$/.test(template) ? parametersOf(code, template) : undefined;
    for (const [position, parameter] of (parameters ?? []).entries()) {
      if (parameter.includes("...")) break;
      const [, declared = "", name] = /^([^]*?\S)\s*\b(\w+)$/.exec(parameter) ?? [];
      const text = given[position];
      if (name && text) found.set(name, { isType: /\b(typename|class)$/.test(declared), declared, text });
    }
  }
  return found;
}
