/** What `lanewise run` has found. Text is written as it comes, so that a job that is killed has it too. */
import { stopAsText, type StopDescription } from "../../operations/describeStop";
import { withoutControls } from "../../protocol/plainText";

const MOST_NOTES = 40;

export interface ReportedStop extends Omit<StopDescription, "reason"> {
  reason: StopDescription["reason"] | "timeout" | "interrupted";
  /** A child's name. */
  process?: string;
}

export class Report {
  readonly stops: ReportedStop[] = [];
  readonly notes: string[] = [];
  dump: string | undefined;
  error: string | undefined;
  /** The console gets a stop's explanation just before the stop, which has it too. */
  private pending: string[] = [];
  private flushing: NodeJS.Timeout | undefined;

  constructor(private readonly asJson: boolean) {}

  note(text: string): void {
    if (this.notes.length + this.pending.length >= MOST_NOTES || !text.trim()) return;
    this.pending.push(text.trimEnd());
    this.flushing ??= setTimeout(() => this.flush(), 5000).unref();
  }

  add(stop: ReportedStop): void {
    this.pending = this.pending.filter((note) => !stop.text || !note.endsWith(stop.text));
    this.flush();
    this.stops.push(stop);
    this.write(`stop ${this.stops.length}${stop.process ? ` in ${stop.process}` : ""}: ${stopAsText(stop)}`);
  }

  end(exitCode: number | undefined, status: number): void {
    this.flush();
    const { stops, notes, dump, error } = this;
    if (this.asJson)
      return console.log(
        JSON.stringify({ stops, exitCode: exitCode ?? null, status, dump, notes, error }, undefined, 2),
      );
    if (dump) this.write(`Saved ${dump}`);
    const ending = exitCode === undefined ? "The program was ended" : `The program exited with code ${exitCode}`;
    this.write(error ?? `${ending}, after ${stops.length} stop${stops.length === 1 ? "" : "s"}.`);
  }

  private flush(): void {
    clearTimeout(this.flushing);
    this.flushing = undefined;
    for (const note of this.pending.splice(0)) this.notes.push(this.write(note));
  }

  private write(text: string): string {
    if (!this.asJson) console.error(`lanewise: ${withoutControls(text)}`);
    return text;
  }
}
