import { normalised } from '../titles';
import { linesOf, valueOf } from './fields';
import type { Element } from './outline';

const DONE = 'done|completed?|implemented|finished|shipped|released|delivered|built|closed|existing';
const UNWANTED = `out ?of ?scope|not in scope|non ?goals?|not planned|won ?t ?(?:do|fix|have)|excluded|exclusions|cancell?ed|dropped|rejected|removed|obsolete|deprecated|deferred|postponed|skip(?:ped)?|future`;
const NOT_TO_BUILD = `(?:already |fully |explicitly )?(?:${DONE}|${UNWANTED})`;

/** The whole of a heading, so that "Completed orders" is still to be built. */
const HEADING = new RegExp(
  `^(?:features? )?${NOT_TO_BUILD}(?: (?:features?|items|work|scope|ideas|enhancements|considerations|functionality))?(?:(?: for| in)? (?:v\\d|version|phase|mvp|now|this)(?:\\b|\\d).*)?$`,
);
const FLAG = /^(?:is)?(?:done|completed?|implemented|passes|outofscope|deferred|skip)$/;

/** What a feature takes from the tags around it, unless it says otherwise. */
export interface Surroundings {
  /** From a `category` tag or attribute, which counts for more than another group's `heading`. */
  category?: string;
  heading?: string;
  priority?: string;
  /** Why the features here are not to be built. */
  unticked?: string;
  /** What the groups wait for, as phrases. Linear links only issues. */
  groupWaits?: string[];
}

/** The surroundings of the features that `element` groups. */
export function inside(text: string, element: Element, outer: Surroundings): Surroundings {
  // The spec as a whole is no group, and its own status is that of the document.
  if (/^(?:project|app|product)?_?(?:spec|specification)?$/.test(element.name)) return outer;
  const heading = valueOf(text, element, /^(?:name|title|label)$/);
  const excluding = [element.name, heading].find((name) => HEADING.test(normalised(name.replace(/\(.*/, ''))));
  const waits =
    heading && !/^feature[_.:\d]*$/.test(element.name)
      ? linesOf(text, element, 'blockers').filter((line) => line.trim())
      : [];
  return {
    groupWaits: [...(outer.groupWaits ?? []), ...waits.map((line) => `“${heading}” waits for “${line.trim()}”`)],
    category: (element.name === 'category' ? heading : valueOf(text, element, /^category$/)) || outer.category,
    heading: heading || outer.heading,
    priority: valueOf(text, element, /^priority$/) || outer.priority,
    unticked: excluding
      ? `listed under ${excluding === heading ? `“${heading}”` : `<${excluding}>`}`
      : (whyUnticked(text, element) ?? outer.unticked),
  };
}

/** The reason, if the element itself says that it is done or not wanted. */
export function whyUnticked(text: string, element: Element): string | undefined {
  const status = [/^status$/, /^state$/, /^scope$/, /^priority$/]
    .map((name) => valueOf(text, element, name))
    // A sentence, such as "Completed orders are kept", describes the product.
    .find((value) => HEADING.test(wordsOf(value)));
  if (status) return `marked “${status}”`;
  if (/^(?:false|no)$/i.test(valueOf(text, element, /^inscope$/))) return 'marked as not in scope';
  return /^(?:true|yes|1)$/i.test(valueOf(text, element, FLAG)) ? 'marked as done or not wanted' : undefined;
}

/** "done" for "✅ Done (in March)". */
const wordsOf = (status: string): string =>
  normalised(status.split(/[(,:]|\s[-–—]\s|\s\d/, 1)[0] ?? '')
    .replace(/^\W+|\W+$/g, '')
    .replace(/^out$/, 'out of scope');
