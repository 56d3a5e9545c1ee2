/** Puts checks around the stores of a unit's PTX: for watched addresses, and for NaNs and infinities. */
import type { FloatFormat, NonFinite } from "../../../protocol/stores";
import type { Item, Ptx } from "../ptx";
import {
  finiteStore,
  LOADS_DECLARATION,
  notedLoad,
  plainly,
  sizeOf,
  TAG_DECLARATION,
  threadTag,
  watchedStore,
  withResult,
} from "./checkCode";
import { DataFlow } from "./dataFlow";
import { partedProducts } from "./products";
import {
  accessOf,
  membersOf,
  readBody,
  widthOfType,
  type Access,
  type FunctionBody,
  type SourcePlace,
  type Statement,
} from "./statements";

export interface Checks {
  watches: boolean;
  kinds: NonFinite[];
  /** A store that is inlined from such a file counts as its caller's. */
  isToolkit(path: string): boolean;
}

export interface Site {
  /** The kernel or function that has it, mangled. */
  owner: string;
  /** A real path. */
  path?: string;
  line?: number;
  /** In bytes. */
  size: number;
  /** Where a load is from: a space of PTX, `generic`, or `lane` for a shuffle. */
  space: string;
  /** A matrix store has only the address of its tile. */
  isTile: boolean;
  /** For a check of finite values. */
  finite?: { kind: NonFinite; format: FloatFormat };
}

export interface CheckedCode {
  items: Item[];
  sites: Site[];
  declarations: string;
  /** The functions with loads that are not noted, and those with stores that are not checked. */
  unseenLoads: Set<string>;
  unseenStores: Set<string>;
}

const UNSEEN_LOAD = /^(tex|tld4|suld|ldmatrix|wmma\.load|wgmma\.mma|tcgen05\.ld|multimem\.ld|redux)/;
const UNSEEN_STORE = /^(sust|sured|multimem\.(st|red)|cp\.(reduce\.)?async\.bulk(\.tensor\.\dd)?\.global)/;
/** A load's site has to fit beside its address. */
const MAX_LOAD_SITE = 0xffff;

/** A matrix store's address is that of its tile, so it serves for finding NaNs but not for a watch. */
function tileAccessOf({ name, modifiers, operands: [address = "", values] }: Statement): Access | undefined {
  const type = modifiers.at(-1) === "f16" ? "f16x2" : (modifiers.at(-1) ?? "");
  if (name !== "wmma" || modifiers[0] !== "store" || !type.startsWith("f")) return undefined;
  const space = modifiers.find((each) => /^(global|shared)/.test(each));
  return { space, address, values: membersOf(values), type, width: widthOfType(type) };
}

function shuffleAccessOf({ name, operands: [result = ""] }: Statement): Access | undefined {
  const values = [result.replace(/\|.*/, "")];
  return name === "shfl" ? { space: "lane", address: "", values, type: "b32", width: 32 } : undefined;
}

class Checker {
  readonly code: CheckedCode = {
    items: [],
    sites: [],
    declarations: "",
    unseenLoads: new Set(),
    unseenStores: new Set(),
  };

  constructor(
    private readonly ptx: Ptx,
    private readonly flow: DataFlow,
    private readonly checks: Checks,
  ) {}

  rewrite(body: FunctionBody): Item {
    const [replaced, parting] = [new Map<Statement, string>(), new Set<Statement>()];
    for (const statement of body.statements) {
      const opcode = [statement.name, ...statement.modifiers].join(".");
      if (UNSEEN_LOAD.test(opcode)) this.code.unseenLoads.add(body.item.name);
      if (UNSEEN_STORE.test(opcode)) this.code.unseenStores.add(body.item.name);
      const access = accessOf(statement) ?? tileAccessOf(statement) ?? shuffleAccessOf(statement);
      if (!access || access.address.includes("lanewise_") || this.flow.isOnStack(body, statement, access)) continue;
      const isLoad = /^(ld|shfl)/.test(statement.name);
      const text = isLoad ? this.load(body, statement, access) : this.store(body, statement, access);
      if (text) replaced.set(statement, isLoad ? text : this.atUsersLine(statement, text));
      if (text && !isLoad) parting.add(statement);
    }
    if (replaced.size === 0) return body.item;
    for (const [sum, way] of this.ptx.isDebug ? [] : partedProducts(body, parting))
      replaced.set(sum, [...way, sum].map(plainly).join("\n"));
    const { text } = body.item;
    let at = body.statements[0]?.start ?? body.bodyAt;
    const [declaration, tag] = this.checks.kinds.length > 0 ? [TAG_DECLARATION, threadTag()] : ["", ""];
    const pieces = [text.slice(0, body.bodyAt), declaration, text.slice(body.bodyAt, at), `${tag}\n`];
    for (const statement of body.statements.filter((each) => replaced.has(each))) {
      pieces.push(text.slice(at, statement.start), `\n${replaced.get(statement)}\n`);
      at = statement.end;
    }
    return { ...body.item, text: [...pieces, text.slice(at)].join("") };
  }

  private usersPlace({ places }: Statement): SourcePlace | undefined {
    return places.find(({ file }) => !this.checks.isToolkit(this.ptx.files.get(file)?.path ?? "")) ?? places[0];
  }

  /** With -lineinfo, cuda-gdb has no frames for inlined calls, and would show the trap in the toolkit's header. */
  private atUsersLine(statement: Statement, text: string): string {
    const place = this.usersPlace(statement);
    return !place || place === statement.places[0]
      ? text
      : `.loc ${place.file} ${place.line} 0\n${text}\n.loc ${statement.location}`;
  }

  private site(body: FunctionBody, statement: Statement, access: Access, finite?: Site["finite"]): number {
    const own = this.usersPlace(statement);
    const place = own && { path: this.ptx.files.get(own.file)?.path, line: own.line };
    return (
      this.code.sites.push({
        ...place,
        owner: body.item.name,
        isTile: statement.name === "wmma",
        size: sizeOf(access),
        space: access.space ?? "generic",
        finite,
      }) - 1
    );
  }

  private load(body: FunctionBody, statement: Statement, access: Access): string | undefined {
    const { kinds } = this.checks;
    const isArgument = body.item.kind === "kernel" && body.parameters.some((name) => access.address.includes(name));
    if (kinds.length === 0 || (access.space === "param" && !isArgument)) return undefined;
    const format = access.width <= 64 ? this.flow.formatOf(body, statement, access) : undefined;
    const fits = this.code.sites.length <= MAX_LOAD_SITE;
    if (format ? !fits : this.flow.mayHideHalf(body, statement, access)) this.code.unseenLoads.add(body.item.name);
    return format && fits
      ? notedLoad({ body, statement, access }, format, kinds, this.site(body, statement, access))
      : undefined;
  }

  private store(body: FunctionBody, given: Statement, access: Access): string | undefined {
    const { watches, kinds } = this.checks;
    if (access.space !== undefined && access.space !== "global") return undefined;
    const format = kinds.length > 0 && access.width <= 64 ? this.flow.formatOf(body, given, access) : undefined;
    const checked = { body, statement: format ? withResult(given, access) : given, access };
    const watched =
      watches && given.name !== "wmma" ? watchedStore(checked, this.site(body, given, access)) : undefined;
    if (!format) return watched;
    const sites = kinds.map((kind): [NonFinite, number] => [kind, this.site(body, given, access, { kind, format })]);
    const loadSite = Math.min(MAX_LOAD_SITE, sites[0]?.[1] ?? 0);
    return finiteStore(checked, watched ?? plainly(checked.statement), format, sites, loadSite);
  }
}

/** `items` are those of `ptx`, as earlier rewrites have left them. `signatures` are demangled, by the functions' names. */
export function addChecks(ptx: Ptx, items: Item[], checks: Checks, signatures: Map<string, string>): CheckedCode {
  const functions = items.filter(({ kind }) => kind === "kernel" || kind === "function");
  const bodies = new Map(functions.map((item) => [item.name, readBody(item)]));
  const checker = new Checker(ptx, new DataFlow(bodies, signatures), checks);
  const rewritten = items.map((item) => {
    const body = item.kind === "declaration" ? undefined : bodies.get(item.name);
    return body ? checker.rewrite(body) : item;
  });
  return { ...checker.code, items: rewritten, declarations: checks.kinds.length > 0 ? LOADS_DECLARATION : "" };
}
