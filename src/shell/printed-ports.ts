import stripAnsi from 'strip-ansi';
import { isListening } from '../base/ports';

const ADDRESS = /(?:localhost|127\.0\.0\.1|0\.0\.0\.0):(\d{2,5})\b|listening on (?:port )?(\d{2,5})\b(?!\.\d)/gi;
const MAX_CANDIDATES = 10;
const POLL_MS = 200;

/**
 * Where a command shares the machine's network, its ports are known from the addresses that it prints. A script may
 * print one long before it serves there, so each counts only once it takes a connection.
 */
export function watchPrintedPorts(onPorts: (ports: number[]) => void): { read(output: string): void; stop(): void } {
  let candidates: number[] = [];
  let timer: NodeJS.Timeout | undefined;
  let isOver = false;

  async function look(): Promise<void> {
    const asked = candidates;
    const answers = await Promise.all(asked.map(isListening));
    if (isOver) return;
    const ports = asked.filter((_, index) => answers[index]);
    if (ports.length === 0) return void (timer = setTimeout(() => void look(), POLL_MS));
    isOver = true;
    onPorts(ports);
  }

  return {
    read(output) {
      if (isOver) return;
      const printed = [...stripAnsi(output).matchAll(ADDRESS)].map(([, a, b]) => Number(a ?? b));
      candidates = [...new Set([...candidates, ...printed.filter((port) => port < 65_536)])].slice(-MAX_CANDIDATES);
      if (candidates.length > 0) timer ??= setTimeout(() => void look());
    },
    stop() {
      isOver = true;
      clearTimeout(timer);
    },
  };
}
