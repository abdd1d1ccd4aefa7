import { builtinModules } from 'node:module';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// What each folder under src may import besides itself. docs/architecture.md gives the reasons.
const layers = {
  core: { folders: [] },
  tools: { folders: ['core'] },
  workflows: { folders: ['core', 'tools'] },
  adapters: { folders: ['core'], io: true },
  protocol: { folders: [], typesFrom: ['core'] },
  editor: { folders: ['core', 'tools', 'workflows', 'adapters', 'protocol'], io: true, vscode: true },
  cli: { folders: ['core', 'tools', 'workflows', 'adapters'], io: true },
  webview: { folders: ['protocol'] },
};

function importRules(name, { folders, typesFrom = [], io, vscode }) {
  const patterns = Object.keys(layers)
    .filter((other) => other !== name && !folders.includes(other))
    .map((other) => ({
      regex: `^(\\.\\./)+${other}/`,
      allowTypeImports: typesFrom.includes(other),
      message: `${name} may not import ${other}.`,
    }));
  patterns.push({ regex: '^(\\.\\./)+(test|scripts)/', message: 'The product knows nothing of its tests.' });
  if (!vscode) patterns.push({ regex: '^vscode$', message: 'Only src/editor may import vscode.' });
  if (!io) {
    const message = `${name} does no I/O. Take an interface as an argument.`;
    patterns.push(
      { regex: `^(node:.*|${builtinModules.join('|')}|proper-lockfile|@linear/sdk)$`, message },
      { regex: '^@anthropic-ai/', allowTypeImports: true, message },
    );
  }
  return { files: [`src/${name}/**`], rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] } };
}

export default defineConfig(
  { ignores: ['dist', '.cache', '.vscode-test', 'test-results'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { ignores: ['src/**'], languageOptions: { globals: { ...globals.node, ...globals.mocha } } },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
      'no-restricted-properties': ['error', { object: 'AbortSignal', property: 'timeout', message: 'Use timeLimit.' }],
    },
  },
  Object.entries(layers).map(([name, layer]) => importRules(name, layer)),
);
