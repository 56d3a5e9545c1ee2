import * as vscode from "vscode";
import { messageOf } from "../../errors/userError";
import { formatDim, formatRange, formatThread, warpIndex } from "../../protocol/coordinates";
import { asPlace, isPattern, parsePlace } from "../../input/place";
import type { Connection, GpuStop } from "../connection";
import { Refresher } from "../refresher";
import { listChoices, type Choice } from "./choices";
import { focusOn } from "./target";

/** A row has one line for its label and one for its detail, so a refusal is split at its first pause. */
function refusal(error: unknown): Choice {
  const [, label, detail] = /^(.*?[.:])\s+(.*)$/s.exec(messageOf(error)) ?? [];
  return { label: `$(error) ${label ?? messageOf(error)}`, detail, alwaysShow: true };
}

/** Lists what can be focused, and checks typed coordinates with the adapter as they are typed. */
export class FocusPicker {
  private readonly picker = vscode.window.createQuickPick<Choice>();
  private readonly validation = new Refresher();
  private choices: Choice[] = [];

  constructor(
    private readonly connection: Connection,
    private readonly stop: GpuStop,
  ) {}

  async show(): Promise<void> {
    const { picker } = this;
    const { gridDim, blockDim, kernelName } = this.stop.state.focus;
    picker.title = `${kernelName}: block ${formatRange(gridDim)} thread ${formatRange(blockDim)}`;
    picker.placeholder = "Pick, or type: block (1,0,0) thread (5,2,0) · warp 1 lane 20 · line 15 divergent";
    picker.busy = true;
    const outdated = this.connection.onDidChange(() => picker.hide());
    picker.onDidChangeValue(() => this.update());
    picker.onDidAccept(() => void this.accept());
    picker.onDidHide(() => {
      this.validation.cancel();
      outdated.dispose();
      picker.dispose();
    });
    picker.show();
    this.choices = await listChoices(this.stop).catch((error: unknown) => [refusal(error)]);
    picker.busy = false;
    this.update();
  }

  /** The rows that a word such as "lane" or a kernel's name narrows the list to. Numbers mean coordinates. */
  private get listed(): Choice[] {
    const typed = this.picker.value.trim().toLowerCase();
    if (typed === "") return this.choices;
    if (/\s[([]?\s*\d/.test(typed)) return [];
    return this.choices.filter(
      ({ label, target }) => target && label.replace(/^\S+/, "").toLowerCase().includes(typed),
    );
  }

  private update(): void {
    const { picker, listed } = this;
    this.validation.cancel();
    picker.items = listed;
    picker.activeItems = listed
      .filter(({ isFocused }) => isFocused)
      .slice(0, 1)
      .concat(listed)
      .slice(0, 1);
    if (listed.length > 0 || picker.value.trim() === "") return;
    this.validation.schedule(async (isNewest) => {
      const verdict = await this.check(this.typedPlace).catch(refusal);
      if (isNewest()) picker.items = [verdict];
    });
  }

  /** "warp 1" is the row of that name here, where cuda-gdb would take it for a hardware slot. */
  private get typedPlace(): string {
    const { value } = this.picker;
    const place = asPlace(value);
    const { warp, sm, block, thread } = place?.ranges ?? {};
    const isRow = place && warp && !sm && !block && !thread && !isPattern(place);
    return isRow ? `${value} block ${formatDim(this.stop.state.focus.block)}` : value;
  }

  private async check(text: string): Promise<Choice> {
    parsePlace(text);
    const found = await this.stop.ask("cuda/focus", { focus: text, dryRun: true });

    return {
      label: `$(arrow-right) ${formatThread(found)}`,
      detail: `${found.kernelName}, lane ${found.lane} of the block's warp ${warpIndex(found.thread, found)}, on SM ${found.sm} in warp slot ${found.warp}`,
      alwaysShow: true,
    };
  }

  private async accept(): Promise<void> {
    const { picker } = this;
    // Enter can arrive before the list has followed the text, so a row counts only if the text still lists it.
    const { target, isFocused } = this.listed.find((row) => row === picker.selectedItems[0]) ?? {};
    try {
      if (!target) await this.connection.moveFocus({ focus: this.typedPlace });
      else if (!isFocused) await focusOn(this.connection, target);
      picker.hide();
    } catch (error) {
      picker.items = [refusal(error), ...this.listed];
    }
  }
}
