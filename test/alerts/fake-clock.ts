/** A clock that moves only when something sleeps on it. */
export function fakeClock(time = Date.parse('2027-01-12T08:00:00Z')) {
  const tickers = new Set<() => void>();
  return {
    now: () => time,
    async sleep(ms: number) {
      time += ms;
      for (const tick of tickers) tick();
    },
    every(_: number, tick: () => void) {
      tickers.add(tick);
      return () => void tickers.delete(tick);
    },
  };
}
