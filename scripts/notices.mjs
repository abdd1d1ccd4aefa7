import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|copying|notice|third.?party.?notices)/i;
const COMMENT = /^\/\*[^]*?\*\/|(^\/\/.*\n)+/gm;
const RULE = `\n\n${'-'.repeat(80)}\n\n`;

const read = (path) => readFileSync(path, 'utf8').replaceAll('\r\n', '\n').trim();

/** For a package that ships no licence file: what its manifest and the comments in its code say. */
function statedLicence({ name, license, author }, sources) {
  if (!license) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const comments = sources.flatMap((path) => read(path).match(COMMENT) ?? []).map((comment) => comment.trim());
  return [
    ...(author ? [`By ${author.name ?? author}.`] : []),
    `https://spdx.org/licenses/${license}.html`,
    ...new Set(comments.filter((comment) => /copyright|\(c\) [A-Z\d]/i.test(comment))),
  ];
}

function noticeOf(folder, sources) {
  const manifest = JSON.parse(read(join(folder, 'package.json')));
  const files = readdirSync(folder).filter((name) => LICENCE_FILE.test(name));
  const texts = files.length ? files.map((name) => read(join(folder, name))) : statedLicence(manifest, sources);
  const { name, version, license } = manifest;
  return { title: `${name} ${version}${license ? ` (${license})` : ''}`, text: texts.join('\n\n') };
}

/** The licence of each package that left something in an output of esbuild, or has one of the `copied` files. */
export function thirdPartyNotices(metafiles, copied) {
  const shipped = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.keys(inputs).filter((path) => inputs[path].bytesInOutput > 0))
    .concat(copied.map((path) => `node_modules/${path}`))
    .sort();
  const folderOf = (path) => PACKAGE_FOLDER.exec(path)?.[0];

  const titlesByText = new Map();
  for (const folder of new Set(shipped.map(folderOf).filter(Boolean))) {
    const sources = shipped.filter((path) => folderOf(path) === folder);
    const { title, text } = noticeOf(folder, sources);
    titlesByText.set(text, (titlesByText.get(text) ?? new Set()).add(title));
  }
  const sections = [...titlesByText].map(([text, titles]) => `${[...titles].join('\n')}\n\n${text}`);
  return `${['Throughline includes the following software, under these licences.', ...sections].join(RULE)}\n`;
}
