/** A loopback proxy in front of a real broker's plain-text listener, to make it misbehave. */
import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';
import { LOOPBACK } from '../../scripts/kafka/ports.js';

export const API = { produce: 0, metadata: 3, findCoordinator: 10, saslHandshake: 17, saslAuthenticate: 36 };
const UNSUPPORTED_FOR_MESSAGE_FORMAT = 43;
/** From this version of Produce on, lengths are varints. */
const FIRST_FLEXIBLE_PRODUCE = 9;
/** The byte offsets of these fields in a record batch. */
const CHECKSUM_AT = 17;
const CODEC_AT = 22;

/**
 * `refusesCompressionOn` names a topic of one partition, on which compressed batches are refused as Event Hubs Standard
 * refuses them. `cuts` gets each request's API key, and returns whether to close the connection instead of answering.
 */
export async function startKafkaProxy(
  broker: string,
  {
    refusesCompressionOn: topic = undefined,
    cuts = undefined as (api: number) => false | undefined | 'close' | 'reset',
  } = {},
) {
  const brokerPort = Number(broker.split(':')[1]);
  const sockets = new Set<Socket>();
  const batches: { isCompressed: boolean; requestBytes: number }[] = [];

  /** Damages a compressed batch, so that the broker stores nothing. Returns how to reword its answer. */
  function inspectBatch(request: Buffer) {
    const isFlexible = request.readInt16BE(6) >= FIRST_FLEXIBLE_PRODUCE;
    const afterPartition = (frame: Buffer) => frame.indexOf(topic) + topic.length + (isFlexible ? 1 : 4) + 4;
    let at = afterPartition(request);
    if (isFlexible) while (request[at++] & 0x80);
    else at += 4;
    const isCompressed = (request[at + CODEC_AT] & 7) !== 0;
    batches.push({ isCompressed, requestBytes: request.length });
    if (!isCompressed) return undefined;
    request[at + CHECKSUM_AT] ^= 0xff;
    return (answer: Buffer) => answer.writeInt16BE(UNSUPPORTED_FOR_MESSAGE_FORMAT, afterPartition(answer));
  }

  /** Clients connect to the address that the broker advertises, so that must be the proxy's. */
  function readdress(answer: Buffer) {
    const address = Buffer.concat([Buffer.from(LOOPBACK), Buffer.alloc(4)]);
    address.writeInt32BE(brokerPort, LOOPBACK.length);
    const at = answer.indexOf(address);
    if (at >= 0) answer.writeInt32BE(server.address().port, at + LOOPBACK.length);
  }

  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port: brokerPort, host: LOOPBACK, noDelay: true });
    /** By correlation id. */
    const edits = new Map();
    for (const [socket, other] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(socket.on('error', () => {}).on('close', () => other.destroy()));
    }
    onFrame(client, (request) => {
      const [api, id] = [request.readInt16BE(4), request.readInt32BE(8)];
      const cut = cuts?.(api);
      if (cut) return void (cut === 'reset' ? client.resetAndDestroy() : client.destroy());
      if (api === API.metadata || api === API.findCoordinator) edits.set(id, readdress);
      if (api === API.produce && topic) edits.set(id, inspectBatch(request));
      upstream.write(request);
    });
    onFrame(upstream, (answer) => {
      edits.get(answer.readInt32BE(4))?.(answer);
      client.write(answer);
    });
  });
  await once(server.listen(0, LOOPBACK), 'listening');

  function dropConnections() {
    for (const socket of sockets) socket.destroy();
    sockets.clear();
  }
  onTestFinished(() => {
    server.close();
    dropConnections();
  });
  return { address: `${LOOPBACK}:${server.address().port}`, batches, dropConnections };
}

/** Each of Kafka's frames starts with its length. */
function onFrame(socket: Socket, handle: (frame: Buffer) => void): void {
  let bytes = Buffer.alloc(0);
  socket.on('data', (chunk) => {
    bytes = Buffer.concat([bytes, chunk]);
    while (bytes.length >= 4 && bytes.length >= 4 + bytes.readInt32BE(0)) {
      const end = 4 + bytes.readInt32BE(0);
      handle(bytes.subarray(0, end));
      bytes = bytes.subarray(end);
    }
  });
}
