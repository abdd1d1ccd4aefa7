/** Outside text for the model. Whoever wrote it must not be able to end the quotation and speak as the user. */
export function quoted(tag: string, text: string, attributes = ''): string {
  const opening = attributes ? `${tag} ${attributes}` : tag;
  return `<${opening}>\n${text.replace(new RegExp(`<(?=[\\s/]*${tag})`, 'gi'), '&lt;')}\n</${tag}>`;
}
