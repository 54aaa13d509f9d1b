/** The programs that the tests run: which versions are suitable, and where each is installed from. */
import { fileURLToPath } from 'node:url';
import { fromCondaForge, fromPyPi, jdkFromCondaForge, unpackDebianChromium } from './installers.js';
import { ProgramCache } from './program-cache.js';

/**
 * A program comes after those that it needs.
 * @type {Record<string, import('./program-cache.js').Program>}
 */
export const PROGRAMS = {
  java: {
    // Spark 4.1 supports only these two. The listener is compiled, so a runtime alone is not enough.
    wanted: 'JDK 17 or 21',
    commands: ['javac'],
    versionArguments: ['-J-XshowSettings:properties', '-version'],
    suitable: /^javac (17|21)\b/m,
    bin: 'lib/jvm/bin',
    // Spark and Maven prefer JAVA_HOME to the PATH.
    variables: (output) => ({ JAVA_HOME: /java\.home = (.+)/.exec(output)?.[1] }),
    install: jdkFromCondaForge('17'),
  },
  maven: {
    wanted: 'Maven 3.6.3 or later',
    needs: ['java'],
    commands: ['mvn'],
    versionArguments: ['--version'],
    suitable: /Apache Maven (3\.(6\.3|[7-9]|\d\d)|[4-9])/,
    // Its only dependency would be a second JDK.
    install: fromCondaForge('--no-deps', 'maven=3.9'),
  },
  openssl: {
    // The `openssl` of macOS is LibreSSL, which makes no Ed25519 certificates.
    wanted: 'OpenSSL 1.1.1 or later',
    commands: ['openssl'],
    versionArguments: ['version'],
    suitable: /^OpenSSL (1\.1\.1|[3-9])/,
    install: fromCondaForge('openssl=3'),
  },
  python: {
    // Debian ships the module that venv needs as a separate package.
    wanted: 'Python 3.10 to 3.14 with venv',
    commands: ['python3'],
    versionArguments: ['-c', 'import ensurepip, sqlite3, sys; print(sys.version)'],
    suitable: /^3\.1[0-4]\./,
    install: fromCondaForge('python=3.12'),
  },
  spark: {
    wanted: 'Spark 3.5 or 4',
    needs: ['java', 'python'],
    commands: ['spark-submit'],
    versionArguments: ['--version'],
    suitable: /\\ +version (3\.5|4)\./,
    pinned: /version 4\.1\.2\b/,
    overriddenBy: ['SPARK_HOME', 'PYSPARK_PYTHON', 'PYSPARK_DRIVER_PYTHON'],
    install: fromPyPi('pyspark==4.1.2'),
  },
  seaweedfs: {
    // The S3 server. Its flags change between releases.
    wanted: 'SeaweedFS 4.18',
    commands: ['weed'],
    versionArguments: ['version'],
    suitable: /^version \S+ 4\.18\b/,
    install: fromCondaForge('seaweedfs=4.18'),
  },
  chromium: {
    wanted: 'Chromium or Chrome',
    commands: [
      'chromium',
      'chromium-browser',
      'google-chrome',
      '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    ],
    versionArguments: ['--version'],
    suitable: /Chrom(ium|e) \d{3}\./,
    install: unpackDebianChromium,
  },
};

export const testPrograms = new ProgramCache(
  fileURLToPath(new URL('../../.cache', import.meta.url)),
  PROGRAMS,
  process.env,
);
