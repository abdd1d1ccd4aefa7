// eslint-disable-next-line @typescript-eslint/no-restricted-imports -- It imports nothing, so a browser can run it.
export { dollars } from '../base/text';
