import ignore, { type Ignore } from 'ignore';
import { join } from 'node:path';
import { readText } from '../../base/storage/read-text';
import { statsOf } from '../../base/storage/signature';
import { ALWAYS_IGNORED } from '../../workspace/disk/walk';
import type { GitIndex } from '../git-index';

/** What git would ignore under a folder. Git itself is not asked, since a command can have written what it would read. */
export interface IgnoreRules {
  /** Gives a test of names from the folder, by the rules as they are now. */
  current(): (name: string, isFolder: boolean) => boolean;
}

export function createIgnoreRules(top: string, index: GitIndex): IgnoreRules {
  // Compiled rules remember their answers, so they are kept for as long as their text stays the same.
  const compiled = new Map<string, Ignore>();

  function compile(text: string): Ignore {
    const rules = compiled.get(text) ?? ignore({ ignorecase: false, allowRelativePaths: true }).add(text);
    compiled.set(text, rules);
    return rules;
  }

  return {
    current() {
      index.refresh();
      const byFolder = new Map<string, Ignore | undefined>();
      let outermost: Ignore | undefined;

      function rulesIn(folder: string): Ignore | undefined {
        if (byFolder.has(folder)) return byFolder.get(folder);
        const file = join(top, folder, '.gitignore');
        const rules = statsOf(file)?.isFile() ? compile(readText(file)) : undefined;
        byFolder.set(folder, rules);
        return rules;
      }

      /** The deepest file that has a word on the name decides. */
      function matches(name: string, ending: string): boolean {
        for (let end = name.length; end > 0;) {
          end = name.lastIndexOf('/', end - 1);
          const answer = rulesIn(name.slice(0, Math.max(end, 0)))?.test(name.slice(end + 1) + ending);
          if (answer?.ignored || answer?.unignored) return answer.ignored;
        }
        outermost ??= compile([...ALWAYS_IGNORED, index.excludes()].join('\n'));
        return outermost.ignores(name + ending);
      }

      return (name, isFolder) => matches(name, isFolder ? '/' : '') && !index.tracks(name);
    },
  };
}
