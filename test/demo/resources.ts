const mdn = 'https://developer.mozilla.org/en-US/docs';
const owasp = 'https://cheatsheetseries.owasp.org/cheatsheets';
const node = 'https://nodejs.org/api';

const resource = (title: string, url: string, description: string) => ({ title, url, description });

/** What the scripted search finds, by the number of the issue. */
export const demoResources: Record<number, ReturnType<typeof resource>[]> = {
  36: [
    resource(
      'Cross Site Scripting Prevention Cheat Sheet',
      `${owasp}/Cross_Site_Scripting_Prevention_Cheat_Sheet.html`,
      'Which encoding each part of a page needs.',
    ),
    resource(
      'Cross-site scripting (XSS)',
      `${mdn}/Web/Security/Attacks/XSS`,
      'How the attack works, and the usual defences.',
    ),
  ],
  38: [
    resource('HTTP | Node.js', `${node}/http.html`, 'What server.close() does with open and idle connections.'),
    resource(
      'Process | Node.js',
      `${node}/process.html`,
      'How to handle SIGTERM, and what that changes about exiting.',
    ),
    resource(
      'The Twelve-Factor App: Disposability',
      'https://12factor.net/disposability',
      'What a host expects of a process that it stops.',
    ),
  ],
  40: [
    resource(
      '429 Too Many Requests',
      `${mdn}/Web/HTTP/Reference/Status/429`,
      'The status to answer with, and an example response.',
    ),
    resource(
      'Retry-After header',
      `${mdn}/Web/HTTP/Reference/Headers/Retry-After`,
      'How to tell a client when it may try again.',
    ),
    resource(
      'Token bucket',
      'https://en.wikipedia.org/wiki/Token_bucket',
      'A limit that allows short bursts and needs two numbers per client.',
    ),
  ],
  42: [
    resource(
      'CSRF Prevention Cheat Sheet',
      `${owasp}/Cross-Site_Request_Forgery_Prevention_Cheat_Sheet.html`,
      'Compares the token patterns, including the double-submit cookie, which needs no session store.',
    ),
    resource(
      'Cross-site request forgery (CSRF)',
      `${mdn}/Web/Security/Attacks/CSRF`,
      'A short account of the attack, and why a plain HTML form is open to it.',
    ),
    resource(
      'SameSite cookies explained',
      'https://web.dev/articles/samesite-cookies-explained',
      'What Strict and Lax each keep out, as a second line of defence.',
    ),
    resource(
      'Crypto | Node.js',
      `${node}/crypto.html`,
      'randomBytes makes the token and timingSafeEqual compares it, with no new dependency.',
    ),
  ],
  43: [
    resource('SQLite | Node.js', `${node}/sqlite.html`, 'The database built into Node 22, which adds no dependency.'),
    resource(
      'Write-Ahead Logging',
      'https://www.sqlite.org/wal.html',
      'The journal mode that lets reads go on during a write.',
    ),
    resource(
      'Appropriate Uses For SQLite',
      'https://www.sqlite.org/whentouse.html',
      'When one file is enough, and when it is not.',
    ),
  ],
  44: [
    resource(
      'Intl.DateTimeFormat',
      `${mdn}/Web/JavaScript/Reference/Global_Objects/Intl/DateTimeFormat`,
      'Formats a date for the reader’s locale and time zone.',
    ),
    resource(
      'The time element',
      `${mdn}/Web/HTML/Reference/Elements/time`,
      'Keeps the exact moment in an attribute beside the friendly text.',
    ),
  ],
  45: [
    resource(
      'Content Security Policy (CSP)',
      `${mdn}/Web/HTTP/Guides/CSP`,
      'The directives, and how to try a policy in report-only mode.',
    ),
    resource(
      'HTTP Headers Cheat Sheet',
      `${owasp}/HTTP_Headers_Cheat_Sheet.html`,
      'A recommended value for each security header.',
    ),
    resource('CSP Evaluator', 'https://csp-evaluator.withgoogle.com/', 'Checks a policy for known bypasses.'),
  ],
  46: [
    resource(
      'User Notification',
      'https://www.w3.org/WAI/tutorials/forms/notifications/',
      'How to word and place form errors so that everyone gets them.',
    ),
    resource(
      'ARIA live regions',
      `${mdn}/Web/Accessibility/ARIA/Guides/Live_regions`,
      'Makes a screen reader announce a message that appears.',
    ),
  ],
  47: [
    resource('Test runner | Node.js', `${node}/test.html`, 'The order of hooks, and how tests in one file run.'),
    resource(
      'Eradicating Non-Determinism in Tests',
      'https://martinfowler.com/articles/nonDeterminism.html',
      'The usual causes of a flaky test, shared state first among them.',
    ),
  ],
  49: [
    resource(
      'We need tool support for keyset pagination',
      'https://use-the-index-luke.com/no-offset',
      'Why a cursor stays right while new rows arrive, and an offset does not.',
    ),
    resource(
      'URLSearchParams',
      `${mdn}/Web/API/URLSearchParams`,
      'Reads the cursor from the query and builds the next link.',
    ),
  ],
  51: [
    resource(
      'RFC 4180',
      'https://www.rfc-editor.org/rfc/rfc4180',
      'The quoting rules for commas, quotes and line breaks.',
    ),
    resource(
      'CSV Injection',
      'https://owasp.org/www-community/attacks/CSV_Injection',
      'Why a cell that starts with = must be escaped.',
    ),
  ],
  52: [
    resource(
      'prefers-color-scheme',
      'https://web.dev/articles/prefers-color-scheme',
      'How to follow the system’s theme with CSS alone.',
    ),
    resource(
      'Understanding Contrast (Minimum)',
      'https://www.w3.org/WAI/WCAG22/Understanding/contrast-minimum.html',
      'The contrast that both themes have to reach.',
    ),
  ],
};
