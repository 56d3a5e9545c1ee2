import type { Need } from "../operations/operation";
import type { Adapter } from "./adapter";
import type { Request } from "./request";

export interface Handler {
  /** Arguments that the request cannot do without. */
  requires?: string[];
  needs?: Need;
  /** It starts or ends a session, so all such events follow its response. */
  precedesEvents?: boolean;
  run(adapter: Adapter, args: never, request: Request): Promise<object | void> | object | void;
}

export type Handlers = Record<string, Handler>;
