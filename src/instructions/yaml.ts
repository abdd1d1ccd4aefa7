// For import(), which gives only the default export of a CommonJS package.
export { parse as parseYaml } from 'yaml';
