/** Says why tests are skipped. In CI no test may be skipped for a missing program, so there it throws. */
export function reportSkipped(tests: string, reason: string): void {
  if (process.env.CI === 'true') throw new Error(`CI must run the ${tests}. ${reason}`);
  // Not through the console, which Vitest's reporters may hide.
  process.stderr.write(`Skipping ${tests}. ${reason}\n`);
}
