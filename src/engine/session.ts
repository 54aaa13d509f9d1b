import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ListenerEvent } from '../spark/event-names.js';
import { type Properties, Settings } from '../spark/settings.js';
import { LATEST_SPARK } from '../spark/version.js';
import { execute } from './adaptive/execute.js';
import { analyze, checkView } from './analyzer/analyze.js';
import type { Views } from './analyzer/environment.js';
import { applicationEnd, applicationStart } from './events/application-events.js';
import { optimize } from './logical/optimize.js';
import { type QueryResult, queryResult } from './query-result.js';
import { Execution } from './scheduler/execution.js';
import { Scheduler } from './scheduler/scheduler.js';
import { checkSettings, defaultParallelism } from './settings.js';
import type { NamedQuery, Query, Statement } from './sql/ast.js';
import { parseScript } from './sql/parse-script.js';
import { SqlError } from './sql-error.js';

export interface SessionOptions {
  readonly appName: string;
  readonly settings?: Properties;
  /** Receives Spark's listener events, in order, as they happen. */
  readonly onEvent?: (event: ListenerEvent) => void;
}

/** One application on the bundled engine: its settings, its views and its worker threads. */
export class Session {
  readonly appId = `local-${Date.now()}-${randomBytes(4).toString('hex')}`;
  private readonly emit: (event: ListenerEvent) => void;
  private readonly scheduler: Scheduler;
  private readonly startProperties: Properties;
  private readonly running = new Map<Execution, Promise<unknown>>();
  private settings: Settings;
  private views: Views = new Map();
  private nextExecutionId = 0;
  private stopped?: Promise<void>;

  constructor({ appName, settings = {}, onEvent = () => undefined }: SessionOptions) {
    checkSettings(settings);
    const cores = Math.min(defaultParallelism(new Settings(LATEST_SPARK, settings)), availableParallelism());
    const properties = {
      ...settings,
      'spark.app.name': appName,
      'spark.app.id': this.appId,
      'spark.master': `local[${cores}]`,
      'spark.shufflewatch.engine': 'bundled',
    };
    this.emit = onEvent;
    this.startProperties = properties;
    this.settings = new Settings(LATEST_SPARK, properties);
    this.scheduler = new Scheduler(cores, onEvent);
    for (const event of applicationStart({ id: this.appId, name: appName, cores, properties }))
      onEvent(event);
  }

  /** Runs one statement. Only a query has a result. */
  async sql(text: string): Promise<QueryResult | undefined> {
    const [statement, extra] = parseScript(text);
    if (!statement || extra) throw new SqlError('Expected exactly one statement', extra?.position);
    return this.run(statement);
  }

  /** Runs a job file and yields each query's result. Nothing runs unless all of it parses. */
  async *script(text: string): AsyncGenerator<QueryResult> {
    for (const statement of parseScript(text)) {
      const result = await this.run(statement);
      if (result) yield result;
    }
  }

  /** Cancels what is running and ends the application. Calling it again does nothing. */
  stop(): Promise<void> {
    return (this.stopped ??= this.shutDown());
  }

  private async shutDown(): Promise<void> {
    for (const execution of this.running.keys()) execution.cancel(new SqlError('The session was stopped'));
    await Promise.allSettled(this.running.values());
    await this.scheduler.close();
    this.emit(applicationEnd());
  }

  private async run(statement: Statement): Promise<QueryResult | undefined> {
    if (this.stopped) throw new SqlError('The session was stopped');
    if (statement.kind === 'query') return this.query(statement.query, statement.text);
    if (statement.kind === 'createView') this.createView(statement.view, statement.replace);
    else {
      const change = { [statement.key]: statement.value };
      checkSettings(change, statement.position);
      this.settings = this.settings.with(change);
    }
    return undefined;
  }

  private createView(view: NamedQuery, replace: boolean): void {
    const { name, position } = view.alias;
    if (!replace && this.views.has(name.toLowerCase()))
      throw new SqlError(`The view ${name} already exists; use CREATE OR REPLACE`, position);
    checkView(view, this.views, this.settings);
    this.views = new Map(this.views).set(name.toLowerCase(), view);
  }

  private async query(query: Query, description: string): Promise<QueryResult> {
    const { settings, scheduler, emit } = this;
    const { plan, fields } = analyze(query, this.views, settings);
    const logical = optimize(plan);

    const changed = Object.entries(settings.properties).filter(
      ([key, value]) => this.startProperties[key] !== value,
    );
    const modifiedConfigs = Object.fromEntries(
      changed.filter(([key]) => !/^spark\.(driver|executor)/.test(key)),
    );
    const scratch = mkdtempSync(join(tmpdir(), 'shufflewatch-'));
    const execution = new Execution({
      id: this.nextExecutionId++,
      description,
      settings,
      modifiedConfigs,
      scratch,
      scheduler,
      emit,
    });
    const outcome = execute(logical, execution).finally(() => {
      this.running.delete(execution);
      rmSync(scratch, { recursive: true, force: true });
    });
    this.running.set(execution, outcome);

    const executed = await outcome;
    return queryResult(
      fields.map(({ name }) => name),
      executed.batch,
      executed.plan.text,
    );
  }
}
