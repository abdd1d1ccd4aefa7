import DOMPurify from 'dompurify';
import { openImage } from './images';
import { linearParser, commonParser as parser } from './markdown-parser';

export interface MarkdownOptions {
  /** Data URIs that the host fetched, by the address that the text uses. Any other image is shown as a link. */
  images?: Record<string, string>;
  /** Makes `src/app.ts:12` a link to that line. */
  linkFiles?: boolean;
  /** The text is from Linear, or for it. */
  isLinear?: boolean;
  /** Links to the issues of this Linear workspace open in the panel. */
  linearWorkspace?: string;
}

const WEB_ADDRESS = /^https?:\/\//i;
const FILE_REFERENCE = /^([^\s:#*?"<>|]+\.([a-z]\w*))(:\d+([:-]\d+)?|#L\d+(-L?\d+)?)?$/i;
// Without a folder or a line, only the extension tells server.ts from request.body.
const FILE_EXTENSION = /^([cm]?[jt]sx?|json|md|css|html|py|go|rs|rb|java|kt|cs|cpp|php|sh|sql|toml|ya?ml|vue|svelte)$/;

const LINEAR_ADDRESS = /^https:\/\/linear\.app\/([^/]+)\/(issue|profiles|project|document)\/([^/?#]+)/;

/** Text from an issue or the model, as elements that load nothing and link only to the web or the workspace. */
export function renderMarkdown(text: string, options: MarkdownOptions): DocumentFragment {
  const html = (options.isLinear ? linearParser : parser).render(text);
  const safe = DOMPurify.sanitize(html, { RETURN_DOM_FRAGMENT: true, FORBID_ATTR: ['style', 'src'] });
  const page = safe ?? document.createDocumentFragment();
  for (const image of page.querySelectorAll('img')) showImage(image, options);
  for (const link of page.querySelectorAll('a')) checkLink(link, options);
  for (const block of page.querySelectorAll('pre')) addCopyButton(block);
  for (const item of page.querySelectorAll('li')) showTask(item);
  for (const table of page.querySelectorAll('table')) table.tabIndex = 0;
  // A heading in the text belongs under the panel's own, whatever its level.
  for (const heading of page.querySelectorAll('h1, h2, h3, h4, h5, h6')) heading.ariaLevel = '3';
  if (options.linkFiles) {
    for (const code of page.querySelectorAll('code')) {
      if (!code.closest('pre, a') && isFileReference(code.textContent)) linkToFile(code, code.textContent);
    }
  }
  return page;
}

function showImage(image: HTMLImageElement, { images = {} }: MarkdownOptions): void {
  const address = image.dataset.address ?? '';
  const data = Object.entries(images).find(([known]) => parser.normalizeLink(known) === address)?.[1];
  image.alt ||= 'Image';
  if (!data) {
    image.replaceWith(Object.assign(document.createElement('a'), { href: address, textContent: image.alt }));
    return;
  }
  image.src = data;
  if (image.closest('a')) return;
  const button = Object.assign(document.createElement('button'), { className: 'image', title: 'Open at full size' });
  button.addEventListener('click', () => openImage(data));
  image.replaceWith(button);
  button.append(image);
}

function checkLink(link: HTMLAnchorElement, { linkFiles, linearWorkspace }: MarkdownOptions): void {
  const address = link.getAttribute('href') ?? '';
  if (WEB_ADDRESS.test(address)) {
    link.title = address;
    showMention(link, address, linearWorkspace);
    return;
  }
  const label = document.createElement('span');
  label.append(...link.childNodes);
  link.replaceWith(label);
  if (linkFiles && FILE_REFERENCE.test(address)) linkToFile(label, parser.normalizeLinkText(address));
}

/** Linear shows the bare address of a person, an issue, a project or a document as its name. */
function showMention(link: HTMLAnchorElement, address: string, linearWorkspace: string | undefined): void {
  const [, workspace, kind, slug = ''] = LINEAR_ADDRESS.exec(parser.normalizeLinkText(address)) ?? [];
  if (!kind) return;
  if (kind === 'issue' && workspace === linearWorkspace) link.dataset.issue = slug.toUpperCase();
  if (parser.normalizeLink(link.textContent) !== address) return;
  const title = slug.replace(/-[\da-f]{12}$/, '').replaceAll('-', ' ');
  link.textContent = kind === 'issue' ? slug.toUpperCase() : kind === 'profiles' ? `@${slug}` : title;
  link.classList.add('linear-mention');
}

function isFileReference(text: string): boolean {
  const [, path = '', extension = '', line] = FILE_REFERENCE.exec(text) ?? [];
  return path.includes('/') || line !== undefined || FILE_EXTENSION.test(extension);
}

function linkToFile(label: Element, reference: string): void {
  const link = Object.assign(document.createElement('a'), { href: '#', title: `Open ${reference}` });
  link.dataset.reference = reference;
  label.replaceWith(link);
  link.append(label);
}

function addCopyButton(block: HTMLPreElement): void {
  const button = Object.assign(document.createElement('button'), {
    className: 'icon-button codicon codicon-copy',
    title: 'Copy code',
    ariaLabel: 'Copy code',
  });
  button.addEventListener('click', () => {
    void navigator.clipboard.writeText(block.textContent);
    button.classList.replace('codicon-copy', 'codicon-check');
    setTimeout(() => button.classList.replace('codicon-check', 'codicon-copy'), 1_500);
  });
  const frame = Object.assign(document.createElement('div'), { className: 'code-block' });
  block.tabIndex = 0;
  block.replaceWith(frame);
  frame.append(block, button);
}

function showTask(item: HTMLLIElement): void {
  const start = (item.querySelector(':scope > p') ?? item).firstChild;
  const box = start instanceof Text ? /^\[([ x])\] /i.exec(start.data) : null;
  if (!box || !(start instanceof Text)) return;
  const done = box[1] !== ' ';
  const className = `codicon codicon-${done ? 'pass-filled' : 'circle-large'}`;
  start.deleteData(0, box[0].length);
  start.before(
    Object.assign(document.createElement('i'), { className, role: 'img', ariaLabel: done ? 'Done' : 'To do' }),
  );
  item.classList.add('task');
}
