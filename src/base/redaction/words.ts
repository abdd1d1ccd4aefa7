// The groups of consonants that can start and end an English syllable.
const ONSET = '[bcdfgjklmnprstvwz]|h|qu|[bcfgp][lr]|[dt][rw]|[cpstw]h|[st]hr|s[cklmnptw]|s[cpt]r|spl|squ|wr';
const CODA =
  '(?:[bdfgklmnprstwx]|c[hkt]?|[st]h|tch|ght?|ff|ft|l[dfklmpt]|m[bp]|n[cdgkt]|n[cgt]?th|n?ch|pt|r[bcdgklmnpt]|s[kpst])s?';
const VOWELS = '[aeiouy]|[aeo][iuy]|e[aeo]|i[aeo]|o[aeo]|u[aei]|you?';
const WORD = new RegExp(
  `^(?:${ONSET})?(?:${VOWELS})(?:(?:${CODA})?(?:${ONSET})(?:${VOWELS})|x(?:${VOWELS}))*(?:${CODA})?$`,
);

// What examples and local set-ups use for a password, and what settings are set to. Everyone knows these.
const WELL_KNOWN =
  /^(postgres(ql)?|mysql|mariadb|mongo|redis|rabbitmq|laravel|minioadmin|root|admin|guest|user|pass(word)?|secret|token|example|test(ing)?|dev(elopment)?|local(host)?|dummy|unused|none|null|true|false|(my|your|test|dev)[_-](password|secret|token|key)|change[_-]?me|\d+\s?(ms|[smhd]|(sec|min|hour|day)[a-z]*)|\d+(\.\d+){3}|(?<same>.)\k<same>*|.{0,3})$/i;

export const isWellKnown = (value: string): boolean => WELL_KNOWN.test(value);

/** Whether a text could hold the value by chance: it is short, a small number, or reads like a word. */
export const isEveryday = (value: string): boolean =>
  value.length < 6 || /^\d{1,7}$/.test(value) || (/^[A-Z]?[a-z]{1,12}$/.test(value) && WORD.test(value.toLowerCase()));
