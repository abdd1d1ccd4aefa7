/** Wraps outside text in a tag for the model. The text can neither end the tag nor pass for one of our notes. */
export function quoted(tag: string, text: string, attributes = ''): string {
  const opening = attributes ? `${tag} ${attributes}` : tag;
  return `<${opening}>\n${withoutTags(text, tag)}\n</${tag}>`;
}

export const withoutTags = (text: string, tag = 'note'): string =>
  text.replace(new RegExp(String.raw`<(?=[\s/]*(?:${tag}|note)(?![\w-]))`, 'gi'), '&lt;');

/** A file, or some of its lines. An edit needs the exact text, so the model is told if this is not that. */
export function quotedFile(tag: string, name: string, text: string, attributes = ''): string {
  const remark = withoutTags(text, tag) !== text && 'remark="Some tags are escaped. read_file gives the exact text"';
  return quoted(
    tag,
    text,
    [`path=${withoutTags(JSON.stringify(name), tag)}`, attributes, remark].filter(Boolean).join(' '),
  );
}
