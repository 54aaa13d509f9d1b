/** Ways to install a program into one folder, without root. */
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** @typedef {import('./program-cache.js').Program['install']} Installer */

const ERROR_LINES = 8;

/**
 * @param {string} command
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} env
 * @returns {Promise<void>}
 */
function run(command, args, env) {
  return new Promise((resolve, reject) => {
    const child = execFile(command, args, { env, maxBuffer: Infinity }, (error, stdout, stderr) => {
      const output = (stderr.trim() || stdout.trim()).split('\n').slice(-ERROR_LINES).join('\n');
      if (!error) resolve();
      else if (error.code === 'ENOENT')
        reject(new Error(`The install needs ${command}, which is not on the PATH.`));
      else reject(new Error(`${command} failed:\n${output || error.message}`));
    });
    // Nobody would see a prompt, such as pip's for a mirror's password, so it must fail and not wait.
    child.stdin?.end();
  });
}

/**
 * @param {string[]} packages
 * @returns {Installer}
 */
export function fromCondaForge(...packages) {
  return (folder, env) => {
    const channel = ['--override-channels', '--channel', 'conda-forge'];
    return run('micromamba', ['create', '--yes', '--prefix', folder, ...channel, ...packages], {
      ...env,
      // This keeps the downloaded packages in the checkout.
      MAMBA_ROOT_PREFIX: join(dirname(folder), 'micromamba'),
    });
  };
}

/**
 * conda-forge's JDK trusts only public certificate authorities. Behind a company's proxy or mirror, Maven could then
 * fetch nothing, so the JDK is also given the authorities that this system trusts.
 * @param {string} version
 * @returns {Installer}
 */
export function jdkFromCondaForge(version) {
  return async (folder, env) => {
    await fromCondaForge(`openjdk=${version}`)(folder, env);
    const authorities = env.SSL_CERT_FILE ?? '/etc/ssl/certs/ca-certificates.crt';
    const program = fileURLToPath(new URL('TrustCertificates.java', import.meta.url));
    if (existsSync(authorities)) await run(join(folder, 'bin', 'java'), [program, authorities], env);
  };
}

/**
 * @param {string} requirement
 * @returns {Installer}
 */
export function fromPyPi(requirement) {
  return async (folder, env) => {
    await run('python3', ['-m', 'venv', folder], env);
    await run(join(folder, 'bin', 'pip'), ['install', '--quiet', requirement], env);
  };
}

/** The fonts are named because text without any has no size, and the tests measure the pages' layout. */
const CHROMIUM_PACKAGES = ['chromium', 'chromium-common', 'fonts-liberation'];

const CHROMIUM_LAUNCHER = `#!/bin/sh
root=$(dirname "$(dirname "$0")")
for libraries in "$root"/lib/*-linux-* "$root"/usr/lib/*-linux-* "$root"/usr/lib/*-linux-*/pulseaudio; do
  export LD_LIBRARY_PATH="$libraries\${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
done
export FONTCONFIG_FILE="$root/fonts.conf"
exec "$root/usr/lib/chromium/chromium" "$@"
`;

const FONT_CONFIGURATION = `<fontconfig>
  <include ignore_missing="yes">/etc/fonts/fonts.conf</include>
  <dir prefix="relative">usr/share/fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
</fontconfig>
`;

/**
 * conda-forge has no Chromium. So apt downloads Debian's, with the libraries that this system lacks, and the packages
 * are unpacked instead of installed.
 * @type {Installer}
 */
export async function unpackDebianChromium(folder, env) {
  const apt = join(folder, 'apt');
  const [lists, archives, configuration] = [join(apt, 'lists'), join(apt, 'archives'), join(apt, 'apt.conf')];
  for (const each of [lists, archives]) mkdirSync(join(each, 'partial'), { recursive: true });
  // The system's hooks are cleared because they would refresh the system's own caches.
  writeFileSync(
    configuration,
    `Dir::State::lists "${lists}";
Dir::Cache "${apt}";
Dir::Cache::archives "${archives}";
Debug::NoLocking "true";
#clear APT::Update;
`,
  );
  const aptGet = (/** @type {string[]} */ ...args) =>
    run('apt-get', ['--config-file', configuration, ...args], env);
  await aptGet('update');
  await aptGet(
    'install',
    '--yes',
    '--download-only',
    '--reinstall',
    '--no-install-recommends',
    ...CHROMIUM_PACKAGES,
  );
  for (const file of readdirSync(archives).filter((name) => name.endsWith('.deb')))
    await run('dpkg-deb', ['--extract', join(archives, file), folder], env);
  rmSync(apt, { recursive: true });

  mkdirSync(join(folder, 'bin'), { recursive: true });
  writeFileSync(join(folder, 'bin', 'chromium'), CHROMIUM_LAUNCHER, { mode: 0o755 });
  writeFileSync(join(folder, 'fonts.conf'), FONT_CONFIGURATION);
}
