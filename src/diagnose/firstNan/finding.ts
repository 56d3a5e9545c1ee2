/** A sighting that is, or may be, a real NaN or infinity. */
import { basename, join } from "node:path";
import { demangle } from "../../host/copies/demangle";
import { splitName } from "../../host/copies/names";
import type { Workshop } from "../../host/copies/workshop";
import { INSTRUCTION_BYTES } from "../../host/cubin/instructions";
import { ignoreUserError } from "../../errors/userError";
import { formatThread, type Dim3 } from "../../protocol/coordinates";
import { formatAddress } from "../../protocol/hex";
import {
  FORMAT_BITS,
  FORMAT_NAMES,
  nonFiniteName,
  type FloatFormat,
  type FoundStore,
  type NonFinite,
} from "../../protocol/stores";
import { listFunction, type Listing } from "./listing";
import type { Sighting } from "./records";
import { judgeStore } from "./storedType";

export interface NanFinding {
  text: string;
  isCertain: boolean;
  kind: NonFinite;
  format: FloatFormat;
  /** Its own name, and the whole with template arguments. */
  kernel: string;
  signature: string;
  /** What one of PyTorch's general kernels was doing, such as `log`. */
  operation?: string;
  launch?: number;
  block: Dim3;
  thread: Dim3;
  address: string;
  /** With line information, the outermost line; else only the offset in `function`. */
  path?: string;
  line?: number;
  function?: string;
  offset?: number;
  /** The launch attribute that stops there. */
  stopAtStore?: FoundStore;
}

/** PyTorch passes each operation to a general kernel as a functor, or as a lambda of the function that launches it. */
export function operationIn(signature: string): string | undefined {
  const given = /\bat::.*?<(.*)/.exec(signature)?.[1] ?? "";
  const [, function_, prefixed, functor] =
    /::(\w+?)_(?:kernel|cuda)\w*[(<]|CUDAFunctor\w*?_(\w+)<|::(?![AB]Unary|Binary)(\w+?)(?:Functor|Ops)</.exec(given) ??
    [];
  return function_ ?? prefixed ?? functor?.toLowerCase();
}

export class Judge {
  private readonly listings = new Map<string, Promise<Listing | undefined>>();
  private readonly signatures = new Map<string, Promise<string>>();

  constructor(
    private readonly folder: string,
    private readonly workshop: Workshop,
  ) {}

  async judge(sighting: Sighting): Promise<NanFinding | undefined> {
    const { kernel: mangled, code, launch, block, thread, format, kind } = sighting;
    const [listing, signature] = await Promise.all([code && this.listingOf(code), this.signatureOf(mangled)]);
    const store = listing?.instructions.find(({ offset }) => offset === code?.offset);
    const { isCertain, register } = judgeStore(sighting, store, signature) ?? {};
    if (isCertain === undefined) return undefined;
    const [kernel, operation, place] = [splitName(mangled).name, operationIn(signature), store?.lines.at(-1)];
    const where = place
      ? `${basename(place.path)}:${place.line}`
      : code && `offset 0x${code.offset.toString(16)} of ${splitName(code.function).name}`;
    const who = `${operation ? `${operation} (${kernel})` : kernel}${launch ? `, launch ${launch}` : ""}, ${formatThread(sighting)}`;
    const what = `${isCertain ? "stored" : "may have stored"} ${nonFiniteName(format, sighting.bits)} (${FORMAT_NAMES[format]})`;
    const doubt = isCertain
      ? ""
      : " This is uncertain: the kernel's code does not show that those bits are of that type.";
    const instruction = code && listing?.bytes.toString("hex", code.offset, code.offset + INSTRUCTION_BYTES);
    const isHigh = FORMAT_BITS[format] === 16 && sighting.element % 2 === 1;
    return {
      text: `${who}, ${what} to ${formatAddress(sighting.address)}${where ? `, at ${where}` : ""}.${doubt}`,
      ...{ isCertain, kind, format, kernel, signature, operation, launch: launch || undefined, block, thread },
      ...{ address: formatAddress(sighting.address), ...place, function: code?.function, offset: code?.offset },
      stopAtStore:
        code && instruction && launch && register !== undefined
          ? {
              launch,
              block,
              thread,
              kernel: mangled,
              function: code.function,
              offset: code.offset,
              code: instruction,
              register,
              isHigh,
              format,
              kind,
            }
          : undefined,
    };
  }

  private listingOf({ cubin, function: name }: NonNullable<Sighting["code"]>): Promise<Listing | undefined> {
    const listing =
      this.listings.get(`${cubin} ${name}`) ??
      listFunction(join(this.folder, cubin), name, this.workshop).catch(ignoreUserError);
    this.listings.set(`${cubin} ${name}`, listing);
    return listing;
  }

  private signatureOf(mangled: string): Promise<string> {
    const signature =
      this.signatures.get(mangled) ?? demangle([mangled], this.workshop).then(([whole = mangled]) => whole);
    this.signatures.set(mangled, signature);
    return signature;
  }
}
