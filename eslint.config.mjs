import { builtinModules } from 'node:module';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';
import noImportCycles from './scripts/no-import-cycles.mjs';

// A folder under src may import only those before it. docs/architecture.md says what each holds.
const order = [
  ...['base', 'agent', 'workspace', 'instructions', 'git', 'shell', 'browser', 'mcp', 'interpreter'],
  ...['linear', 'github', 'resources', 'plan', 'proof', 'chat', 'runs', 'delegation'],
  ...['app', 'doctor', 'protocol', 'editor', 'cli', 'webview'],
];
const hostsMayNotImport = {
  cli: ['protocol', 'editor'],
  webview: order.slice(0, order.indexOf('cli') + 1).filter((it) => it !== 'protocol'),
};

// A subfolder can have a top folder's name, so the way up is counted.
const depths = [1, 2, 3];

function importRules(name, depth) {
  const place = order.indexOf(name);
  const from = (folders) => ({ regex: `^(\\.\\./){${depth},}(${folders.join('|')})/` });
  const patterns = [
    {
      ...from([...order.slice(place + 1), ...(hostsMayNotImport[name] ?? [])]),
      message: `${name} may not import that.`,
    },
    { ...from(['test', 'scripts']), message: 'The product knows nothing of its tests.' },
  ];
  if (name !== 'editor') patterns.push({ regex: '^vscode$', message: 'Only src/editor may import vscode.' });
  if (name === 'protocol') patterns.push({ regex: '^\\.\\./', allowTypeImports: true, message: 'Only types.' });
  if (name === 'protocol' || name === 'webview')
    patterns.push({ regex: `^(node:.*|${builtinModules.join('|')})$`, message: 'This runs in a browser.' });
  return {
    files: [`src/${name}/${'*/'.repeat(depth - 1)}*.{ts,tsx}`],
    rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
  };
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
    plugins: { throughline: { rules: { 'no-import-cycles': noImportCycles } } },
    rules: {
      'throughline/no-import-cycles': 'error',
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
  order.flatMap((name) => depths.map((depth) => importRules(name, depth))),
);
