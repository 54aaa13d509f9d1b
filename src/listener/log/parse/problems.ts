const MAX_SENTENCES = 10;

/** Collects what went wrong in one read, in a bounded number of sentences. */
export class Problems {
  readonly #general: string[];
  readonly #skippedByReason = new Map<string, { readonly first: string; count: number }>();
  #unlisted = 0;

  constructor(known: readonly string[]) {
    this.#general = [...known];
  }

  add(sentence: string): void {
    if (this.#general.length < MAX_SENTENCES) this.#general.push(sentence);
    else this.#unlisted++;
  }

  skipLine(place: string, reason: string): void {
    const skipped = this.#skippedByReason.get(reason);
    if (skipped) skipped.count++;
    else if (this.#skippedByReason.size < MAX_SENTENCES)
      this.#skippedByReason.set(reason, { first: place, count: 1 });
    else this.#unlisted++;
  }

  sentences(): string[] {
    const skipped = [...this.#skippedByReason].map(
      ([reason, { first, count }]) =>
        `Skipped ${first}${count > 1 ? ` and ${count - 1} more like it` : ''}: ${reason}.`,
    );
    const more = this.#unlisted > 0 ? [`Further problems not listed: ${this.#unlisted}.`] : [];
    return [...skipped, ...this.#general, ...more];
  }
}
