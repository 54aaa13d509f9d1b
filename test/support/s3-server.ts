/** A real SeaweedFS on loopback, behind a proxy that notes which objects are fetched. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CreateBucketCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { freePorts, LOOPBACK } from '../../scripts/kafka/ports.js';
import { eventually } from './kafka.js';

const CREDENTIALS = { accessKeyId: 'test-key', secretAccessKey: 'test-secret' };
const REGION = 'us-east-1';

export async function startS3(bucket: string) {
  const folder = mkdtempSync(join(tmpdir(), 'shufflewatch-s3-'));
  const credentials = [{ accessKey: CREDENTIALS.accessKeyId, secretKey: CREDENTIALS.secretAccessKey }];
  const identities = [{ name: 'test', credentials, actions: ['Admin', 'Read', 'Write', 'List'] }];
  writeFileSync(join(folder, 's3.json'), JSON.stringify({ identities }));

  const ports = await freePorts(0, 0, 0, 0, 0, 0, 0, 0);
  const flags = [
    ...['s3', 'master', 'volume', 'filer'].flatMap((part, at) => [
      `-${part}.port=${ports[2 * at]}`,
      `-${part}.port.grpc=${ports[2 * at + 1]}`,
    ]),
    ...['ip', 'ip.bind', 's3.ip.bind'].map((flag) => `-${flag}=${LOOPBACK}`),
    ...['filer', 's3'].map((part) => `-${part}.localSocket=${join(folder, part)}.sock`),
    ...['-dir=.', '-s3', '-s3.config=s3.json', '-s3.port.iceberg=0', '-master.telemetry=false'],
    ...['-master.peers=none', '-master.volumeSizeLimitMB=16', '-volume.max=16'],
  ];
  const weed = spawn('weed', ['server', ...flags], {
    cwd: folder,
    env: { PATH: process.env.PATH, AWS_EC2_METADATA_DISABLED: 'true' },
    stdio: 'ignore',
  });
  const exited = once(weed, 'close');

  const fetched: string[] = [];
  const proxy = createServer((request, response) => {
    const { method, url, headers } = request;
    if (headers.range) fetched.push(`${url.split('?')[0]} ${headers.range}`);
    const onward = forward({ host: LOOPBACK, port: ports[0], method, path: url, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward.on('error', () => response.destroy()));
  });
  await once(proxy.listen(0, LOOPBACK), 'listening');

  const endpoint = `http://${LOOPBACK}:${ports[0]}`;
  const client = new S3Client({
    endpoint,
    region: REGION,
    credentials: CREDENTIALS,
    forcePathStyle: true,
    defaultsMode: 'standard',
  });
  async function stop() {
    client.destroy();
    proxy.close().closeAllConnections();
    weed.kill('SIGKILL');
    await exited;
    rmSync(folder, { recursive: true });
  }
  await eventually(() => client.send(new CreateBucketCommand({ Bucket: bucket }))).catch(async (error) => {
    await stop();
    throw error;
  });

  return {
    fetched,
    stop,
    put: (key: string, body: string | Buffer) =>
      eventually(() => client.send(new PutObjectCommand({ Bucket: bucket, Key: key, Body: body }))),
    /** Overrides whatever the developer has set up for AWS. */
    env: {
      AWS_ENDPOINT_URL_S3: `http://${LOOPBACK}:${(proxy.address() as AddressInfo).port}`,
      AWS_IGNORE_CONFIGURED_ENDPOINT_URLS: 'false',
      AWS_ACCESS_KEY_ID: CREDENTIALS.accessKeyId,
      AWS_SECRET_ACCESS_KEY: CREDENTIALS.secretAccessKey,
      AWS_REGION: REGION,
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_CONFIG_FILE: join(folder, 'none'),
      AWS_SHARED_CREDENTIALS_FILE: join(folder, 'none'),
      AWS_PROFILE: undefined,
      AWS_SESSION_TOKEN: undefined,
    },
  };
}
