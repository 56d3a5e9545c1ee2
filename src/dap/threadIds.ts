import { debuggingErrors } from "../errors/debugging";
import { FOCUS_THREAD_ID, focusText, type GpuThread } from "../protocol/coordinates";
import { isGpu, type Owner } from "../session/scheduler";
import type { Session } from "../session/session";

/** DAP thread ids: a host thread's own number, the focus, and above that the other GPU threads listed at this stop. */
export class ThreadIds {
  private listed: GpuThread[] = [];

  static ofStopped(owner: Owner): number {
    return isGpu(owner) ? FOCUS_THREAD_ID : owner;
  }

  ofListed(thread: GpuThread): number {
    const known = this.listed.findIndex((each) => focusText(each) === focusText(thread));
    return FOCUS_THREAD_ID + (known < 0 ? this.listed.push(thread) : known + 1);
  }

  async ownerOf(session: Session, id: number | undefined): Promise<Owner> {
    if (id === undefined) return (await session.defaultContext()).owner;
    if (id === FOCUS_THREAD_ID) return session.focus.require();
    const owner = session.hostThreads.has(id) ? id : this.listed[id - FOCUS_THREAD_ID - 1];
    if (owner === undefined) throw debuggingErrors.unknownThread(id);
    return owner;
  }

  clear(): void {
    this.listed = [];
  }
}
