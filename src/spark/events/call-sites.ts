/** Spark's long call site is a stack trace, with one frame on each line. */

/** The packages of Spark, its languages' runtimes, table formats and hosting platforms. */
const LIBRARIES = String.raw`org\.apache\.(?:spark|hadoop|hive|iceberg|hudi|livy|zeppelin)|java|jdk|sun|scala|py4j|io\.(?:delta|grpc)|org\.(?:sparkproject|eclipse\.jetty)|com\.(?:databricks|twitter\.util|google\.common)`;

const USER_FRAME = new RegExp(String.raw`^(?!(?:${LIBRARIES})\.)[^\s(]{1,400}\([^\n()]{1,200}\)$`, 'm');

/** Undefined for a job in Python, R or SQL, whose own code is not on the JVM's stack. */
export function userFrameOf(longForm: string | null | undefined): string | undefined {
  return USER_FRAME.exec(longForm ?? '')?.[0];
}
