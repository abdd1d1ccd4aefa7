import type { FailureInfo } from '../base/failure';
import type { Progress } from './agent';

/** What the agent is doing that the journal does not hold yet. */
export interface Live {
  text: string;
  thinking: string;
  activity: string;
  /** The latest output of the tool that is running. */
  output: string;
  /** The call that is being written, and how much of it has arrived. */
  call?: { name: string; characters: number };
  retry?: { failure: FailureInfo; at: number };
}

export const WORKING: Live = { text: '', thinking: '', activity: 'Working', output: '' };

export function advanceLive(live: Live, progress: Progress): Live {
  switch (progress.type) {
    case 'requesting':
      return { ...WORKING, activity: 'Thinking' };
    case 'compacting':
      return { ...WORKING, activity: 'Summarising the chat to make room' };
    case 'retrying':
      return { ...WORKING, retry: { failure: progress.failure, at: progress.at } };
    case 'thinking':
      return { ...live, activity: 'Thinking', thinking: live.thinking + progress.text };
    case 'text':
      return { ...live, activity: 'Writing', text: live.text + progress.text };
    case 'call':
      return { ...live, activity: describeCall(progress.name), call: { name: progress.name, characters: 0 } };
    case 'input': {
      const call = { name: live.call?.name ?? '', characters: (live.call?.characters ?? 0) + progress.characters };
      const size = call.characters >= 1000 ? ` (${Math.floor(call.characters / 1000)} KB)` : '';
      return { ...live, activity: describeCall(call.name) + size, call };
    }
    case 'working':
      return { ...live, activity: progress.activity ?? live.activity, output: progress.output ?? live.output };
  }
}

function describeCall(name: string): string {
  if (name === 'web_search') return 'Searching the web';
  if (name === 'web_fetch') return 'Reading a page';
  return name === 'edit_file' || name === 'write_file' ? 'Writing an edit' : 'Working';
}
