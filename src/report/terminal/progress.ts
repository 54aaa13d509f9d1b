/** A line that shows progress, and is erased when the work ends. */
import { formatBytes, formatCount } from '../../base/format.js';
import { EVENT } from '../../spark/events/event-names.js';
import type { SparkEvent } from '../../spark/events/events.js';

export interface Screen {
  readonly columns: number;
  write(text: string): unknown;
}

const BAR_WIDTH = 20;
const REDRAW_MS = 100;
const ERASE_LINE = '\r\x1b[K';

export class ProgressLine {
  #text = (): string => '';
  #redraw: NodeJS.Timeout | undefined;
  #shown = '';

  constructor(private readonly screen: Screen) {}

  /** Cheap enough for every event, as `text` is called only when the line is drawn. */
  show(text: () => string): void {
    this.#text = text;
    this.#redraw ??= setTimeout(() => {
      this.#draw();
    }, REDRAW_MS);
  }

  erase(): void {
    this.#text = () => '';
    this.#draw();
  }

  #draw(): void {
    clearTimeout(this.#redraw);
    this.#redraw = undefined;
    // A line that wraps could not be erased.
    const line = this.#text().slice(0, (this.screen.columns || 80) - 1);
    if (line !== this.#shown) this.screen.write(ERASE_LINE + line);
    this.#shown = line;
  }
}

export class StageProgress {
  readonly #stages = new Map<number, { done: number; readonly tasks: number }>();
  readonly #line: ProgressLine;

  constructor(screen: Screen) {
    this.#line = new ProgressLine(screen);
  }

  follow(event: SparkEvent): void {
    if (event.Event === EVENT.stageSubmitted) {
      const { 'Stage ID': id, 'Number of Tasks': tasks = 0 } = event['Stage Info'];
      this.#stages.set(id, { done: 0, tasks });
    } else if (event.Event === EVENT.stageCompleted) this.#stages.delete(event['Stage Info']['Stage ID']);
    else if (event.Event === EVENT.taskEnd && event['Task End Reason'].Reason === 'Success') {
      const stage = this.#stages.get(event['Stage ID']);
      if (stage) stage.done++;
    } else return;
    this.#line.show(() =>
      [...this.#stages]
        .map(
          ([id, { done, tasks }]) =>
            `Stage ${id} ${bar(done, tasks)} ${formatCount(done)}/${formatCount(tasks)}`,
        )
        .join('   '),
    );
  }

  close(): void {
    this.#line.erase();
  }
}

export interface ReadProgress {
  /** The number of the current log, from 1. */
  readonly log: number;
  readonly logs: number;
  /** Bytes of the current log, before decompression. */
  readonly bytesRead: number;
  readonly bytes: number;
}

/** A pipe has no size, and a live log can grow past the size that it had at the start. */
export function readProgressText({ log, logs, bytesRead, bytes }: ReadProgress): string {
  const read = formatBytes(bytesRead);
  const share = bytesRead <= bytes ? `${bar(bytesRead, bytes)} ${read} of ${formatBytes(bytes)}` : read;
  return `Reading log ${formatCount(log)} of ${formatCount(logs)}: ${share}`;
}

const bar = (done: number, total: number): string =>
  '█'.repeat((BAR_WIDTH * done) / Math.max(total, 1)).padEnd(BAR_WIDTH, '░');
