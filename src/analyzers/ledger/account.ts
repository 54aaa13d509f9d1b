/** The account of one run: its ledger, the rules about the application, and the saving of every finding. */
import type { Change, Price } from '../../model/account/claim.js';
import type { Books, Ledger } from '../../model/account/ledger.js';
import type { DriverTime, Schedule } from '../../model/account/schedule.js';
import type { ApplicationFacts } from '../../model/facts/application-facts.js';
import { Savings, type FindingClaim } from '../findings/savings.js';
import { Replay, type Saving } from '../replay/replay.js';
import { callSitesOf } from './call-sites.js';
import { driverTimesOf } from './driver-time.js';
import { ledgerOf, mergeEntries, postingsOf, type Posting } from './ledger.js';
import { scheduleOf } from './schedule.js';
import { withUnexplained } from './unexplained.js';

/** What a rule about the application judges. */
export interface RunFacts extends ApplicationFacts {
  readonly schedule: Schedule;
  readonly driverTimes: readonly DriverTime[];
  /** Here, `unexplained` is what the findings about queries leave. */
  readonly ledger: Ledger;
  /** What a fix would save once the findings about queries are fixed. It replays every period that the fix touches. */
  readonly savingOf: (changes: readonly Change[]) => Saving;
}

/**
 * Price the claims of the queries first, then judge `facts()`, then price the application's claims. In that order,
 * cores that wait for a skewed task are blamed on the skew, and not on the size of the cluster.
 */
export class Account {
  readonly schedule: Schedule;
  readonly #driverTimes: readonly DriverTime[];
  readonly #postings: readonly Posting[];
  readonly #replay: Replay;
  readonly #savings: Savings;
  readonly #callSiteOf: Books['callSiteOf'];

  constructor(private readonly application: ApplicationFacts) {
    this.schedule = scheduleOf(application);
    this.#driverTimes = driverTimesOf(this.schedule);
    this.#postings = postingsOf(this.schedule, this.#driverTimes);
    this.#replay = new Replay(this.schedule);
    this.#savings = new Savings(this.#replay);
    this.#callSiteOf = callSitesOf(application);
  }

  price<C extends FindingClaim>(claims: readonly C[]): Map<C, Price> {
    return this.#savings.price(claims);
  }

  facts(): RunFacts {
    return {
      ...this.application,
      ledger: this.books().ledger,
      schedule: this.schedule,
      driverTimes: this.#driverTimes,
      savingOf: (changes) => this.#replay.savingOf(changes),
    };
  }

  /** The ledger and its entries, with what the claims priced so far leave unexplained. */
  books(): Books {
    const entries = mergeEntries(withUnexplained(this.#postings, this.#replay));
    return { ledger: ledgerOf(this.schedule, entries), entries, callSiteOf: this.#callSiteOf };
  }
}
