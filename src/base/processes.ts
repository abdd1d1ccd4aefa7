import { readFileSync } from 'node:fs';
import { hasCode } from './storage/files';

export function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return isZombie(pid);
  } catch (error) {
    return hasCode(error, 'ESRCH');
  }
}

/** A killed process keeps its id until it is collected, which in a container with no init is never. */
function isZombie(pid: number): boolean {
  return process.platform === 'linux' && /^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));
}

export function signalGroup(group: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-group, signal);
  } catch (error) {
    if (!hasCode(error, 'ESRCH', 'EPERM')) throw error;
  }
}
