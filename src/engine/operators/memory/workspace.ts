import { appendFileSync, rmSync } from 'node:fs';
import type { Meter } from './meter.js';

/** One operator's part of its task's memory, and the files in which it keeps what does not fit. */
export class Workspace {
  /** Bytes in memory. Only `hold` sets this. */
  held = 0;
  private readonly paths = new Set<string>();

  /**
   * All of a task's workspaces are created before its first row is read, so that each is guaranteed a share of the
   * memory.
   */
  constructor(private readonly meter: Meter) {
    meter.workspaces.add(this);
  }

  /**
   * The most bytes that this workspace may hold now. Every other workspace keeps what it holds, and at least half an
   * equal share.
   */
  get allowance(): number {
    const { memoryLimit, workspaces } = this.meter;
    if (memoryLimit === Infinity) return Infinity;
    const guaranteed = memoryLimit / (2 * workspaces.size);
    let free = memoryLimit;
    for (const other of workspaces) if (other !== this) free -= Math.max(other.held, guaranteed);
    return Math.max(free, guaranteed);
  }

  /** Records how many bytes this workspace holds. */
  hold(bytes: number): void {
    this.held = bytes;
    let total = 0;
    for (const { held } of this.meter.workspaces) total += held;
    this.meter.peakMemory = Math.max(this.meter.peakMemory, total);
  }

  newFile(): string {
    const path = `${this.meter.spillPrefix}.spill-${this.meter.spillFiles++}`;
    // An earlier attempt at the task may have left one.
    rmSync(path, { force: true });
    this.paths.add(path);
    return path;
  }

  /** Appends data to one of this workspace's files. `memoryBytes` is the size that the data had in memory. */
  spill(path: string, bytes: Uint8Array, memoryBytes: number): void {
    appendFileSync(path, bytes);
    this.meter.memorySpilled += memoryBytes;
    this.meter.diskSpilled += bytes.length;
  }

  remove(path: string): void {
    rmSync(path, { force: true });
    this.paths.delete(path);
  }

  close(): void {
    for (const path of this.paths) this.remove(path);
    this.meter.workspaces.delete(this);
  }
}

/** Returns an operator a workspace, which is closed when its output ends, fails or is abandoned. */
export function inWorkspace<T>(meter: Meter, operate: (workspace: Workspace) => Iterable<T>): Iterable<T> {
  const workspace = new Workspace(meter);
  return (function* () {
    try {
      yield* operate(workspace);
    } finally {
      workspace.close();
    }
  })();
}
