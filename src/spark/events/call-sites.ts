/** Spark's short call site is `METHOD at FILE:LINE`. The long one is a stack trace, with one frame on each line. */

/** The place in the user's code that started some work. */
export interface CallSite {
  /** Spark's short form, such as `save at etl.py:42`. */
  readonly callSite?: string | undefined;
  /** The first line of the long form that is in the user's code. Only a job in Scala or Java has one. */
  readonly userFrame?: string | undefined;
}

export interface SourceLine {
  readonly method: string;
  /** A path as the driver saw it, a bare file name, or the name of a notebook's cell. */
  readonly file: string;
  readonly line: number;
}

/** The packages of Spark, its languages' runtimes, table formats and hosting platforms. */
const LIBRARIES = String.raw`org\.apache\.(?:spark|hadoop|hive|iceberg|hudi|livy|zeppelin)|java|jdk|sun|scala|py4j|io\.(?:delta|grpc)|org\.(?:sparkproject|eclipse\.jetty)|com\.(?:databricks|twitter\.util|google\.common)`;

const USER_FRAME = new RegExp(String.raw`^(?!(?:${LIBRARIES})\.)[^\s(]{1,400}\([^\n()]{1,200}\)$`, 'm');

/** Undefined for a job in Python, R or SQL, whose own code is not on the JVM's stack. */
export function userFrameOf(longForm: string | null | undefined): string | undefined {
  return USER_FRAME.exec(longForm ?? '')?.[0];
}

const SHORT_FORM = /^([\p{L}\p{N}_$<>.]{1,200}) at (.{1,1000}):(\d{1,9})$/u;
const FRAME = /^([^\s(]{1,400})\((.{1,200}):(\d{1,9})\)$/;
/** Tells a call site from a job description such as `load at 10:30`. */
const SOURCE_FILE =
  /\.(?:py[cw]?|ipynb|scala|sc|java|kts?|groovy|clj|r)$|^(?:\/|[a-z]:[\\/]|\\\\)|^<.+>$|^command-/i;

/** Reads a short form or a frame. */
export function sourceLineOf(callSite: string | null | undefined): SourceLine | undefined {
  const [, method, file = '', line] = SHORT_FORM.exec(callSite ?? '') ?? FRAME.exec(callSite ?? '') ?? [];
  return method !== undefined && SOURCE_FILE.test(file) ? { method, file, line: Number(line) } : undefined;
}

/** Whether a text is a call site at all, in the user's code or not. */
export const isCallSite = (text: string): boolean => sourceLineOf(text) !== undefined;

/** Work that AQE, PySpark, a server, dbt, Databricks or our own driver starts is named after their internals. */
const INTERNAL_FILE =
  /^(?:\w*MethodAccessorImpl|DirectMethodHandleAccessor|CompletableFuture|FutureTask|ThreadPoolExecutor|AccessController)\.java$|^(?:\w*DriverLocal|PythonRDD|SparkHadoopWriter|(?:Spark)?ExecuteStatement(?:Operation)?)\.scala$|^<unknown>$|shufflewatch_driver|[\\/]dbt[\\/]adapters[\\/]/;

/** The work of AQE and of broadcasts is named after the closure that starts it, which tells a reader nothing. */
export const isAnonymous = (shortForm: string): boolean => shortForm.startsWith('$anonfun');

/** A description can also be SQL or any other text, which is no call site. */
export function isUsersCallSite(text: string | null | undefined): text is string {
  const site = SHORT_FORM.test(text ?? '') ? sourceLineOf(text) : undefined;
  return site !== undefined && site.line > 0 && !isAnonymous(site.method) && !INTERNAL_FILE.test(site.file);
}

/** The first short form that is in the user's code, or else the first such frame. */
export function usersCallSiteOf(sites: readonly CallSite[]): string | undefined {
  const short = sites.find(({ callSite }) => isUsersCallSite(callSite));
  if (!short) return sites.find(({ userFrame }) => userFrame !== undefined)?.userFrame;
  // Spark's short form stops at the first class outside Spark, which can be Delta's or Iceberg's.
  const [file = '', frameFile] = [short.callSite, short.userFrame].map((text) => sourceLineOf(text)?.file);
  const isInLibrary = /\.(?:scala|java)$/.test(file) && frameFile !== undefined && frameFile !== file;
  return isInLibrary ? short.userFrame : short.callSite;
}

/** Outside a query, a job that a DataFrameReader's method starts lists files or infers a schema. */
export const isReaderCall = (shortForm: string): boolean =>
  /^(load|parquet|orc|json|csv|text|xml|table) at /.test(shortForm);

/** These actions run one job after another, each on a few of the partitions. PySpark's `take` calls `runJob`. */
export const isIncrementalAction = (shortForm: string): boolean =>
  /^((take|first|head|isEmpty|toLocalIterator) at |runJob at PythonRDD)/.test(shortForm);

/** These actions bring a query's rows to the driver. */
export const isCollectingAction = (shortForm: string): boolean =>
  /^(collect\w*|toPandas|toArrow|toLocalIterator) at /.test(shortForm);

/** The names that Scala's and Python's shells, IPython, Jupyter and Databricks give to code that was typed in. */
export const isTypedCode = (shortForm: string): boolean =>
  / at (<(console|pastie|stdin|i?python-input-[\w-]+|command-\d+)>|\S*ipykernel_\d+\/\S+|command-[\d-]+):\d+$/.test(
    shortForm,
  );

/** Spark gives its own description to a job that lists files, and leaves it the call site of the read. */
export const isListingJob = (description: string | null | undefined): boolean =>
  description?.startsWith('Listing leaf files and directories') ?? false;
