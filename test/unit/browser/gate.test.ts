import assert from 'node:assert/strict';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Gate, openGate } from '../../../src/browser/gate';

const [GRANTED, NOT_ALLOWED] = [0, 2];

describe('the browser’s gate', () => {
  let server: Server, gate: Gate, port: number, origins: Set<string>, reached: Socket[];

  beforeEach(async () => {
    reached = [];
    server = createServer((socket) => reached.push(socket.on('error', () => undefined).pipe(socket)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    port = (server.address() as AddressInfo).port;
    origins = new Set([`http://127.0.0.1:${port}`]);
    gate = await openGate(origins);
  });

  afterEach(() => {
    gate.close();
    server.close();
  });

  /** Asks for the echo server by name, as Chrome does, with each message cut into pieces of `size` bytes. */
  async function handshake(size = Infinity) {
    const client = connect({ host: '127.0.0.1', port: Number(gate.flags[0].split(':').at(-1)), noDelay: true });
    await once(client, 'connect');
    async function ask(bytes: number[]): Promise<Buffer> {
      const reply = once(client, 'data');
      for (let at = 0; at < bytes.length; at += size) {
        await new Promise((resolve) => client.write(Buffer.from(bytes.slice(at, at + size)), resolve));
        // The gate reads each piece before the next is written.
        await nextTurn().then(() => nextTurn());
      }
      return (await reply)[0];
    }
    assert.deepEqual([...(await ask([5, 1, 0]))], [5, 0]);
    const host = Buffer.from('127.0.0.1');
    const [, status] = await ask([5, 1, 0, 3, host.length, ...host, port >> 8, port & 255]);
    return { client, status };
  }

  async function assertEchoes(client: Socket) {
    client.write('hello');
    assert.equal(String(await once(client, 'data')), 'hello');
  }

  for (const size of [Infinity, 5, 1]) {
    it(`reaches an allowed origin when the handshake comes ${size > 5 ? 'whole' : `in pieces of ${size}`}`, async () => {
      const { client, status } = await handshake(size);
      assert.equal(status, GRANTED);
      await assertEchoes(client);
    });
  }

  it('refuses an origin that is not allowed, without connecting to it', async () => {
    origins.clear();
    assert.deepEqual([(await handshake()).status, (await handshake(1)).status], [NOT_ALLOWED, NOT_ALLOWED]);
    assert.deepEqual(reached, []);
  });

  it('ends the browser’s connection when the server resets it', async () => {
    const { client } = await handshake();
    await assertEchoes(client);
    reached[0].resetAndDestroy();
    await once(client, 'close');
  });

  it('ends both sides of its connections when it closes', async () => {
    const { client } = await handshake();
    await assertEchoes(client);
    gate.close();
    await Promise.all([once(client, 'close'), once(reached[0], 'close')]);
  });
});
