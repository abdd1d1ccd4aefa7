import type { Screen, Style } from '../terminal/screen';
import { plain } from '../terminal/text';

interface MarkdownStream {
  write(text: string): void;
  /** Prints what was held back, and ends the line. */
  end(): void;
}

const LINE_START = { isStart: true, isHeading: false, isCode: false, isBold: false };

/** Colours Markdown word by word as it arrives. Every character stays, so that what is copied from it is exact. */
export function createMarkdownStream(screen: Screen): MarkdownStream {
  let pending = '';
  let isFenced = false;
  let line = { ...LINE_START };

  function styleOf(token: string): Style | undefined {
    if (line.isStart && token.trim()) {
      line.isStart = false;
      line.isHeading = !isFenced && /^#{1,6}$/.test(token);
      if (token.startsWith('```')) {
        isFenced = !isFenced;
        return 'dim';
      }
    }
    if (isFenced) return 'cyan';
    if (token.startsWith('`')) line.isCode = !line.isCode;
    else if (token === '**' && !line.isCode) line.isBold = !line.isBold;
    else return line.isCode ? 'cyan' : line.isBold || line.isHeading ? 'bold' : undefined;
    return 'dim';
  }

  function print(text: string): void {
    const tokens = plain(text).match(/\n|[^\S\n]+|`+|\*+|[^\s`*]+/g) ?? [];
    const painted = tokens.map((token) => {
      if (token === '\n') line = { ...LINE_START };
      const style = token.trim() ? styleOf(token) : undefined;
      return style ? screen.out(style, token) : token;
    });
    screen.stream(painted.join(''));
  }

  return {
    write(text) {
      // The last word may be half of a marker. A script without spaces must not wait for its paragraph's end.
      const cut = text.search(/[\s\u3000-\u9fff][^\s\u3000-\u9fff]*$/) + 1;
      if (cut > 0) print(pending + text.slice(0, cut));
      pending = (cut > 0 ? '' : pending) + text.slice(cut);
    },
    end() {
      print(pending);
      if (!line.isStart) screen.stream('\n');
      [pending, isFenced, line] = ['', false, { ...LINE_START }];
    },
  };
}
