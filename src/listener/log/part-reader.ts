import { messageOf, UserError } from '../../base/user-error.js';
import { CutShort } from './codecs/codec.js';
import { decompress } from './codecs/decompress.js';
import { causeOf, isFileError } from '../../base/file-error.js';
import type { Ending } from './parse/log-parser.js';
import type { Storage } from './storage.js';

/** A part as it is now. It may have been renamed since the last look. */
export interface PartView {
  readonly path: string;
  readonly storage: Storage;
  /** Nothing more will be added to it. */
  readonly isFinal: boolean;
}

type Step = IteratorResult<Buffer | Ending, void>;

/**
 * Decompresses one file that may still grow. A decoder pulls its input and cannot be saved, so at the
 * present end of the file it is left waiting for its next chunk, and woken by the next `read`.
 */
export class PartReader {
  /** How much of the file has been read, before decompression. */
  position = 0;
  readonly #pieces = this.#decode();
  #next: Promise<Step> | undefined;
  #onStarved: (nothing: undefined) => void = () => undefined;
  #wake = (): void => undefined;

  /** @param isAlone With no other part to fall back on, a file that cannot be opened is an error. */
  constructor(
    private view: PartView,
    private readonly isAlone: boolean,
  ) {}

  /** The plain bytes that have come since the last call, and then how they ended, if they have. */
  async *read(view: PartView): AsyncGenerator<Buffer | Ending> {
    this.view = view;
    this.#wake();
    try {
      for (let step = await this.#step(); step && !step.done; step = await this.#step()) {
        this.#next = undefined;
        yield step.value;
      }
    } finally {
      // A caller that leaves early leaves the file open.
      if (!this.#next) await this.#pieces.return();
    }
  }

  /** The decoder's next piece, or nothing if it asks for more than the file has. */
  #step(): Promise<Step | undefined> {
    const next = (this.#next ??= this.#pieces.next());
    return new Promise((resolve, reject) => {
      this.#onStarved = resolve;
      next.then(resolve, reject);
    });
  }

  async *#decode(): AsyncGenerator<Buffer | Ending, void> {
    const stored = this.#storedBytes();
    let decoding = false;
    try {
      const bytes = await decompress(stored);
      decoding = true;
      yield* bytes;
      yield 'clean';
    } catch (error) {
      if (error instanceof UserError) throw error;
      if (isFileError(error)) {
        if (!decoding && this.isAlone)
          throw new UserError(`Cannot read ${this.view.path}: ${causeOf(error)}.`);
        yield { fault: causeOf(error) };
      } else if (error instanceof CutShort) yield 'cut';
      else if (decoding) yield { fault: `the compressed data is corrupt (${messageOf(error)})` };
      // A codec that fails to load is a fault of the installation, not of the log.
      else throw error;
    } finally {
      await stored.return();
    }
  }

  /** Holds no file open while it waits. */
  async *#storedBytes(): AsyncGenerator<Buffer, void> {
    for (;;) {
      const { path, storage, isFinal } = this.view;
      for await (const chunk of storage.bytesOf(path, this.position)) {
        this.position += chunk.length;
        yield chunk;
      }
      if (isFinal) return;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        this.#onStarved(undefined);
      });
    }
  }
}
