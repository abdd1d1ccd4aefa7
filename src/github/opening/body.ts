import { sha256 } from '../../base/digest';
import { codeSpan, paragraphs } from '../../base/markdown';
import { dollars, oneLine, shorten } from '../../base/text';
import type { Report } from '../records';
import { inertMarkdown } from './inert-text';

// Throughline's parts of a body lie between invisible marks. The first mark holds a digest of each line, which tells
// later what a person has changed. Everything outside the marks is theirs.

type Part = 'summary' | 'report';

const LIMITS = { summary: 20_000, cell: 300, reason: 2_000, checks: 50 };
const HEADINGS: Record<Part, RegExp> = {
  summary: /summary|description|what|changes|overview|purpose/i,
  report: /test|verif|\bQA\b|proof|validation/i,
};
/** A template's line that waits for an issue's number, such as "Fixes #(issue)". */
const CLOSING_PLACEHOLDER =
  /^(?:[-*] )?(?:closes|fixes|resolves):? *(?:#|[A-Z]+-)? *(?:\(.*\)|\[.*\]|<!--.*-->|<[^!].*>|X+|_+|\?+)? *$\n?/gim;

const linesOf = (text: string): string[] => text.split('\n').filter((line) => line.trim());
const digestOf = (line: string): string => sha256(line.trim()).slice(0, 5);
const digestsOf = (text: string): string => linesOf(text).map(digestOf).join('.');
const marked = (part: Part, text: string): string =>
  `<!-- throughline:${part} ${digestsOf(text)} -->\n${text}\n\n<!-- /throughline:${part} -->`;
const patternOf = (part: Part): RegExp =>
  new RegExp(
    String.raw`<!-- throughline:${part} ([\da-f.]*) -->((?:(?!<!-- throughline:)[^])*?)<!-- /throughline:${part} -->`,
  );

/** Why the work must be a draft, if it must. */
export function whyUnproven({ unproven, checks }: Report): string | undefined {
  return unproven ?? (checks.every(({ passed }) => passed) ? undefined : 'A check failed.');
}

function partsOf(report: Report, identifiers: string[]): Record<Part, string> {
  const { summary, checks, costUsd } = report;
  const inert = (text: string): string => inertMarkdown(text, identifiers);
  const line = (text: string, bytes: number): string => shorten(oneLine(text), bytes);
  const cell = (text: string): string => inert(text).replaceAll('|', '\\|');
  const shown = checks.toSorted((a, b) => Number(a.passed) - Number(b.passed)).slice(0, LIMITS.checks);
  const rows = shown.map(({ name, passed, result = passed ? 'Passed' : 'Failed' }) => {
    const check = cell(codeSpan(line(name, LIMITS.cell)));
    return `| ${check} | ${passed ? '✅' : '❌'} ${cell(line(result, LIMITS.cell))} |`;
  });
  const reason = whyUnproven(report);
  const cost = costUsd === null ? 'unknown' : costUsd !== undefined && dollars(costUsd, { inCents: true });
  return {
    summary: inert(shorten(summary.trim(), LIMITS.summary)),
    report: paragraphs(
      reason !== undefined && `**Not proven.** ${inert(line(reason, LIMITS.reason))}`,
      rows.length > 0
        ? ['| Check | Result |', '| --- | --- |', ...rows].join('\n')
        : 'Throughline ran no checks on this commit.',
      checks.length > shown.length && `And ${checks.length - shown.length} more.`,
      cost && `Cost with Throughline: ${cost}`,
      identifiers.length > 0 && `Closes ${identifiers.join(', ')}`,
    ),
  };
}

/** Puts text under the first heading that fits, after the template's hints. Undefined if none fits. */
function underHeading(body: string, wanted: RegExp, text: string): string | undefined {
  // Headings in comments, in code and in our own parts are passed over.
  const pieces =
    /<!-- throughline:[^]*?<!-- \/through.*|<!--[^]*?-->|^```[^]*?^```|^(#{1,6} .*|\*\*.+\*\*:?) *$(?:\s*<!--(?! through)[^]*?-->)*/gm;
  const found = [...body.matchAll(pieces)].find(([, heading]) => heading && wanted.test(heading));
  if (!found) return undefined;
  const end = found.index + found[0].length;
  return paragraphs(body.slice(0, end), text, body.slice(end).trimStart());
}

const withReport = (text: string, report: string): string =>
  underHeading(text, HEADINGS.report, marked('report', report)) ?? paragraphs(text, marked('report', report));

/** What a person may edit of a body: all but the report, with no marks. */
export function descriptionIn(body: string): string {
  const plain = body.replace(patternOf('summary'), (_, __, text: string) => text.trim());
  const found = patternOf('report').exec(plain);
  if (!found) return plain;
  return paragraphs(plain.slice(0, found.index).trimEnd(), plain.slice(found.index + found[0].length).trim());
}

/** The body for a description that a person has edited. The report is always ours, so it is true of the commit. */
export function describedBody(description: string, report: Report, identifiers: string[]): string {
  const parts = partsOf(report, identifiers);
  const text = description.replaceAll('\r', '').trim();
  const summary = `\n\n${parts.summary}\n\n`;
  const own = `\n\n${text}\n\n`.replace(summary, () => `\n\n${marked('summary', parts.summary)}\n\n`).trim();
  return withReport(parts.summary ? own : text, parts.report);
}

/** The body of a new pull request: the repository's template, filled in. No box in it is ticked. */
export function newBody(template: string, report: Report, identifiers: string[]): string {
  const parts = partsOf(report, identifiers);
  const summary = marked('summary', parts.summary);
  const form = template.replaceAll('\r', '').replace(CLOSING_PLACEHOLDER, '').trim();
  const filled = withReport(form, parts.report);
  const isSummary = new RegExp(`^(?!.*(?:${HEADINGS.report.source}|type|kind)).*(?:${HEADINGS.summary.source})`, 'i');
  return underHeading(filled, isSummary, summary) ?? paragraphs(summary, filled);
}

/**
 * The body with the new report. A summary that a person has edited or removed stays so. The report is always
 * rewritten, since old results would mislead, and lines that a person put in it move below it.
 */
export function updatedBody(existing: string, report: Report, identifiers: string[]): string {
  const parts = partsOf(report, identifiers);
  const body = existing
    .replaceAll('\r', '')
    .replace(patternOf('summary'), (whole, digests: string, text: string) =>
      digestsOf(text) === digests ? marked('summary', parts.summary) : whole,
    );
  if (!patternOf('report').test(body)) return paragraphs(body.trimEnd(), marked('report', parts.report));
  return body.replace(patternOf('report'), (_, digests: string, text: string) => {
    const theirs = linesOf(text).filter((line) => !digests.split('.').includes(digestOf(line)));
    return paragraphs(marked('report', parts.report), theirs.join('\n'));
  });
}
