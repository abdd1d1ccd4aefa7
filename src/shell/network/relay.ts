import type { Socket } from 'node:net';

/** Joins two connections, so that any protocol passes whole, also one that closes one way first. */
export async function relay(near: Socket, connecting: Promise<Socket | undefined>): Promise<void> {
  const prepare = (socket: Socket): void => {
    socket.allowHalfOpen = true;
    socket.setNoDelay().on('error', () => undefined);
  };
  prepare(near);
  const far = await connecting.catch(() => undefined);
  if (far) prepare(far);
  if (!far || near.destroyed) {
    near.destroy();
    far?.destroy();
    return;
  }
  near.on('error', () => far.destroy()).pipe(far);
  far.on('error', () => near.destroy()).pipe(near);
}
