// eslint-disable-next-line @typescript-eslint/no-restricted-imports -- That file imports nothing, so it runs in a browser too.
export { dollars } from '../base/text';
