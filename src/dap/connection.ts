import type { Readable, Writable } from "node:stream";
import { Event, Response } from "@vscode/debugadapter/lib/messages";
import { ProtocolServer } from "@vscode/debugadapter/lib/protocol";
import type { DebugProtocol } from "@vscode/debugprotocol";
import { messageOf, UserError } from "../errors/userError";
import { withoutLinks } from "../protocol/plainText";
import { BulkOutput } from "./bulkOutput";

/** Events that a client misreads when they overtake the response to the request that caused them. */
const ORDERED_EVENTS = new Set([
  "initialized",
  "stopped",
  "continued",
  "invalidated",
  "exited",
  "terminated",
  "cuda/state",
]);
/** Clients have no place of their own for the failures of these requests. */
const POPS_UP = new Set([
  "launch",
  "attach",
  "continue",
  "next",
  "stepIn",
  "stepOut",
  "pause",
  "restart",
  "configurationDone",
]);
/** Responses with a `data` of base64, beside numbers and words of our own. */
const CARRIES_BASE64 = new Set(["readMemory", "cuda/array"]);
const REVERSE_REQUEST_LIMIT_MS = 60_000;

/** DAP framing, with exactly one response for every request, and events in an order that clients can follow. */
export class Connection extends ProtocolServer {
  /** `answerFirst` makes the events that tell of running and stopping wait for the response. */
  onRequest: (request: DebugProtocol.Request, answerFirst: () => void) => Promise<object | void> = () =>
    Promise.resolve();
  onTraffic: ((direction: "sent" | "received", message: DebugProtocol.ProtocolMessage) => void) | undefined;
  private output: Writable | undefined;
  private bulkOutput: BulkOutput | undefined;
  private draining: Promise<void> | undefined;
  private readonly unanswered = new Set<Promise<void>>();
  private readonly holds = new Set<DebugProtocol.Request>();
  private readonly heldEvents: DebugProtocol.Event[] = [];

  override start(input: Readable, output: Writable): void {
    this.output = output;
    super.start(input, (this.bulkOutput = new BulkOutput(output)));
  }

  /** Given while the client is behind with reading, and settles when it has caught up. */
  backlog(): Promise<void> | undefined {
    const { output } = this;
    if (!output?.writableNeedDrain) return undefined;
    return (this.draining ??= new Promise((resolve) =>
      output.once("drain", () => resolve((this.draining = undefined))),
    ));
  }

  /** Settles once every request so far has its response, and all of that is written. */
  async flush(): Promise<void> {
    await Promise.all(this.unanswered);
    await new Promise((resolve) => this.output?.write("", resolve));
  }

  event(name: string, body?: object): void {
    const event = new Event(name, body);
    if (this.holds.size > 0 && ORDERED_EVENTS.has(name)) this.heldEvents.push(event);
    else this.deliver(event);
  }

  request(command: string, args: object): Promise<void> {
    return new Promise((resolve, reject) =>
      this.sendRequest(command, args, REVERSE_REQUEST_LIMIT_MS, (response) =>
        response.success ? resolve() : reject(new Error(response.message)),
      ),
    );
  }

  protected override dispatchRequest(request: DebugProtocol.Request): void {
    this.onTraffic?.("received", request);
    const answering = this.answer(request).finally(() => this.unanswered.delete(answering));
    this.unanswered.add(answering);
  }

  private async answer(request: DebugProtocol.Request): Promise<void> {
    let response: DebugProtocol.Response;
    try {
      response = Object.assign(new Response(request), {
        body: await this.onRequest(request, () => this.holds.add(request)),
      });
    } catch (error) {
      response = failure(request, error);
    }
    this.respond(response);
    if (this.holds.delete(request) && this.holds.size === 0)
      for (const event of this.heldEvents.splice(0)) this.deliver(event);
    this.emit("answered", request.command);
  }

  private respond(response: DebugProtocol.Response): void {
    const body = response.body as { data?: string } | undefined;
    if (this.bulkOutput && body?.data && CARRIES_BASE64.has(response.command)) {
      this.bulkOutput.carry(body.data, (data) =>
        this.sendResponse(Object.assign(response, { body: { ...body, data } })),
      );
    } else this.sendResponse(response);
    this.onTraffic?.("sent", response);
  }

  private deliver(event: DebugProtocol.Event): void {
    this.sendEvent(event);
    if (event.event !== "output") this.onTraffic?.("sent", event);
  }
}

function failure(request: DebugProtocol.Request, error: unknown): DebugProtocol.Response {
  const isOurs = !(error instanceof UserError);
  if (isOurs) console.error(error);
  const message = isOurs
    ? `Lanewise failed in ${request.command}: ${messageOf(error)}. Please report it.`
    : error.message;
  const showUser = isOurs || (!error.quiet && POPS_UP.has(request.command));
  const body = { error: { id: 1, format: withoutLinks(message), showUser } };
  return Object.assign(new Response(request, message), { body });
}
