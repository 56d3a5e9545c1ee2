/** The names of C++ types, as the debugger prints them and as users write them in a cast. */

/** `space` is cuda-gdb's word for where the pointer itself lives, such as `register`. */
export type Derivation =
  | { kind: "pointer"; sign: string; qualifiers: string; space?: string }
  | { kind: "array"; length?: number }
  | { kind: "function"; parameters: string };

/** `const float *[3]` is an array of pointers: the base `const float`, with the outermost derivation first. */
export interface TypeName {
  base: string;
  space?: string;
  derivations: Derivation[];
}

const SPACE_WORD = /@(\w+) ?/g;
const QUALIFIER = String.raw`(?:const|volatile|restrict|__restrict(?:__)?|@\w+)\b`;
const POINTER = new RegExp(String.raw`^\s*((?:[\w:]+::)?\*|&&?)((?:\s*${QUALIFIER})*)`);
/** Numba's name for a type is followed by LLVM's, as in `UniTuple(int64 x 2) ([2 x i64])`. */
const NUMBA_NAME = String.raw`(?<=\w)\(.*\) \([{[].*[}\]]\)`;
/** What may hold stars and brackets that say nothing about the type itself. */
const NESTING = new RegExp(
  String.raw`\(anonymous namespace\)|decltype ?\(nullptr\)|__attribute__ ?\(\(.*\)\)|${NUMBA_NAME}|->|[<>{}]`,
  "g",
);

/** The same length, with template arguments and bodies blanked. */
export function masked(text: string): string {
  let [result, depth] = ["", 0];
  for (const { 0: token, index } of text.matchAll(NESTING)) {
    result += depth > 0 ? "_".repeat(index - result.length) : text.slice(result.length, index);
    if (token === "<" || token === "{") depth++;
    else if (token === ">" || token === "}") depth--;
    result += "_".repeat(token.length);
  }
  return result + text.slice(result.length);
}

export function closingOf(text: string, open: number): number {
  for (let [at, depth] = [open, 0]; at < text.length; at++) {
    if (text[at] === "(") depth++;
    else if (text[at] === ")" && --depth === 0) return at;
  }
  return text.length;
}

function withoutSpaces(text: string): { text: string; space?: string } {
  if (!text.includes("@")) return { text: text.trim() };
  return { text: text.replace(SPACE_WORD, "").trim(), space: [...text.matchAll(SPACE_WORD)].at(-1)?.[1] };
}

function parseDeclarator(text: string, mask: string): Derivation[] {
  const pointers: Derivation[] = [];
  let at = 0;
  for (let match; (match = POINTER.exec(mask.slice(at))); at += match[0].length) {
    const { text: qualifiers, space } = withoutSpaces(match[2] ?? "");
    pointers.unshift({ kind: "pointer", sign: match[1] ?? "*", qualifiers, space });
  }
  const derivations: Derivation[] = [];
  for (; at < mask.length; at++) {
    if (mask[at] === "[") {
      const digits = /^\[\s*(\d+)\s*\]/.exec(mask.slice(at))?.[1];
      derivations.push({ kind: "array", length: digits === undefined ? undefined : Number(digits) });
    } else if (mask[at] === "(") {
      const [start, end] = [at + 1, (at = closingOf(mask, at))];
      const isNested = derivations.length === 0 && POINTER.test(mask.slice(start));
      if (isNested) derivations.push(...parseDeclarator(text.slice(start, end), mask.slice(start, end)));
      else derivations.push({ kind: "function", parameters: withoutSpaces(text.slice(start, end)).text });
    }
  }
  return [...derivations, ...pointers];
}

export function parseTypeName(text: string): TypeName {
  // A local class is named after its function, parameters included.
  const mask = masked(text).replace(/(\([^()]*\))+( const)?::/g, (scope) => "_".repeat(scope.length));
  const found = mask.search(/(?<![\w:])[\w:]+::\*|[*&([]/);
  const start = found < 0 ? text.length : found;
  const { text: base, space } = withoutSpaces(text.slice(0, start));
  return { base, space, derivations: parseDeclarator(text.slice(start), mask.slice(start)) };
}

/** Without address spaces. */
export function spellType({ base, derivations }: TypeName): string {
  let declarator = "";
  for (const [index, derivation] of derivations.entries()) {
    if (derivation.kind === "pointer") {
      const { sign, qualifiers } = derivation;
      declarator = qualifiers ? `${sign} ${qualifiers}${declarator && ` ${declarator}`}` : sign + declarator;
      continue;
    }
    if (derivations[index - 1]?.kind === "pointer") declarator = `(${declarator})`;
    declarator += derivation.kind === "array" ? `[${derivation.length ?? ""}]` : `(${derivation.parameters})`;
  }
  return declarator ? `${base} ${declarator}` : base;
}

/** What a pointer points to, or an array's element. */
export function innerType(name: TypeName): TypeName {
  return { ...name, derivations: name.derivations.slice(1) };
}

/** cuda-gdb's word for where a value of this type lives. */
export function storageOf({ space, derivations }: TypeName): string | undefined {
  const pointer = derivations.find((derivation) => derivation.kind === "pointer");
  return pointer ? pointer.space : space;
}

/** Without qualifiers and without `struct` or its like. */
export function bareName(base: string): string {
  return base.replace(/^((const|volatile|struct|class|union|enum|typename)\s+)+|(\s+(const|volatile))+$/g, "");
}

/** Splits at the commas that no bracket holds. */
export function splitList(text: string): string[] {
  const mask = masked(text).replace(/\([^()]*\)/g, (group) => "_".repeat(group.length));
  let start = 0;
  return mask.split(",").flatMap(({ length }) => text.slice(start, (start += length + 1) - 1).trim() || []);
}

/** `std::vector<int>` is the template `vector` in the scope `std::`. nvcc records no scopes for the GPU. */
export function parseTemplate(name: string): { scope: string; template: string; parameters: string[] } {
  const bare = bareName(name);
  const start = masked(bare).lastIndexOf("::") + 1;
  const own = bare.slice(start && start + 1);
  const open = own.endsWith(">") ? own.indexOf("<") : -1;
  return {
    scope: bare.slice(0, bare.length - own.length),
    template: open < 0 ? own : own.slice(0, open),
    parameters: open < 0 ? [] : splitList(own.slice(open + 1, -1)),
  };
}
