/** What fits in a Call Stack row beside the file's name. */
const MAX_LENGTH = 60;
/** Template arguments as short as `<float, 128>` tell instances apart, and are the last to go. */
const SHORT_ARGUMENTS = 16;

/** Namespaces that only tell a library's version or build. */
const VERSION_NAMESPACE = /\b(CUB_\d\w*|THRUST_\d\w*|_V_\d\w*|_INTERNAL_\w+|__v?\d+|__cxx11)::/g;
const ABI_TAG = /\[abi:[^\]]*\]/g;
/** An operator's own brackets open and close nothing. */
const TOKEN = /\boperator\s*(?:<=>|<<=?|>>=?|[<>]=?|->\*?|\(\))|->|\(anonymous namespace\)|[<>()]/g;

/** Replaces what is in the outermost brackets, where it is longer than `limit`. */
function collapse(name: string, limit: number): string {
  const open: string[] = [];
  let [short, copied, start] = ["", 0, 0];
  for (const { 0: token, index } of name.matchAll(TOKEN)) {
    // In parentheses, < and > may be comparisons.
    if (token === "(" || (token === "<" && open.at(-1) !== "(")) {
      if (open.push(token) === 1) start = index + 1;
    } else if ((token === ")" && open.at(-1) === "(") || (token === ">" && open.at(-1) === "<")) {
      open.pop();
      if (open.length > 0 || index - start <= limit) continue;
      short += `${name.slice(copied, start)}…`;
      copied = index;
    }
  }
  return short + name.slice(copied);
}

/** A function's name without what makes a template's unreadable. A name that fits loses only its tags. */
export function shortName(functionName: string): string {
  const untagged = functionName.replace(ABI_TAG, "");
  if (untagged.length <= MAX_LENGTH) return untagged;
  const plain = untagged.replace(VERSION_NAMESPACE, "");
  return [plain, collapse(plain, SHORT_ARGUMENTS)].find((name) => name.length <= MAX_LENGTH) ?? collapse(plain, 1);
}
