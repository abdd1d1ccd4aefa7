interface Case {
  files: Record<string, string>;
  title: string;
  relevant: string[];
  others: string[];
}

const manifest = JSON.stringify({
  dependencies: { express: '^4.18.0', '@acme/db': '^1.0.0' },
  devDependencies: { mocha: '^10.0.0' },
});

// "debug" is locked too, but here it is only a word.
const javascript = (name: string, text: string): Case => ({
  files: { 'package.json': manifest, [name]: text },
  title: 'Debug why Express trips over path-to-regexp',
  relevant: ['express 4.21.2', 'path-to-regexp 0.1.12'],
  others: ['@acme/db 1.10.0'],
});
const npmVersions = {
  express: '4.21.2',
  '@acme/db': '1.10.0',
  mocha: '10.8.2',
  debug: '2.6.9',
  'path-to-regexp': '0.1.12',
};
const eachNpm = <T>(make: (name: string, version: string) => T) =>
  Object.entries(npmVersions).map(([a, b]) => make(a, b));

const python = (files: Case['files']): Case => ({
  files,
  title: 'Test Django REST Framework with pytest',
  relevant: ['django 5.1.4', 'pytest 8.3.4'],
  others: ['flask-cors 5.0.0'],
});
const pythonVersions = { Django: '5.1.4', Flask_Cors: '5.0.0', pytest: '8.3.4', asgiref: '3.8.1' };
const tomlPackages = (table: string) =>
  Object.entries(pythonVersions)
    .map(([name, version]) => `[[${table}]]\nname = "${name}"\nversion = "${version}"\n`)
    .join('\n');
const pyproject = `[project]
dependencies = ["django[argon2]>=5", "flask.cors ; python_version > '3'"]
[dependency-groups]
dev = ["pytest>=8", { include-group = "lint" }]
`;

export const lockfiles: Record<string, Case> = {
  'npm 7 and later': javascript(
    'package-lock.json',
    JSON.stringify({
      lockfileVersion: 3,
      packages: {
        '': { version: '1.0.0' },
        'node_modules/mocha/node_modules/express': { version: '3.0.0' },
        ...Object.fromEntries(eachNpm((name, version) => [`node_modules/${name}`, { version }])),
      },
    }),
  ),
  'npm 6': javascript(
    'package-lock.json',
    JSON.stringify({
      lockfileVersion: 1,
      dependencies: Object.fromEntries(eachNpm((name, version) => [name, { version }])),
    }),
  ),
  'pnpm 9 and later': javascript(
    'pnpm-lock.yaml',
    `---
lockfileVersion: '9.0'
importers:
  .:
    configDependencies: {}
---
lockfileVersion: '9.0'
importers:
  .: {}
  packages/api:
    dependencies:
      express:
        specifier: ^4.18.0
        version: 4.21.2(supports-color@8.1.1)
      '@acme/db':
        specifier: ^1.0.0
        version: 1.10.0
      shared:
        specifier: workspace:*
        version: link:../shared
packages:
${eachNpm((name, version) => `  '${name}@${version}':\n    resolution: {integrity: sha512-x}\n`).join('')}`,
  ),
  'pnpm 7': javascript(
    'pnpm-lock.yaml',
    `lockfileVersion: 5.4
dependencies:
  express: 4.21.2_debug@2.6.9
  '@acme/db': 1.10.0
packages:
${eachNpm((name, version) => `  /${name}/${version}:\n    dev: false\n`).join('')}`,
  ),
  'Yarn 1': javascript(
    'yarn.lock',
    `# yarn lockfile v1

"@acme/db@^1.0.0":
  version "1.10.0"
  dependencies:
    version "^0.1.0"

debug@2.6.9:
  version "2.6.9"

express@^3.0.0:
  version "3.0.0"

"express@>=4 <5", express@^4.0.0, express@^4.18.0:
  version "4.21.2"

path-to-regexp@0.1.12:
  version "0.1.12"
`,
  ),
  'Yarn 2 and later': javascript(
    'yarn.lock',
    `__metadata:
  version: 8

"@acme/db@npm:^1.0.0":
  version: 1.10.0

"express@npm:^4.0.0, express@npm:^4.18.0":
  version: 4.21.2

"app@workspace:.":
  version: 0.0.0-use.local

"path-to-regexp@npm:0.1.12":
  version: 0.1.12
`,
  ),
  uv: python({ 'pyproject.toml': pyproject, 'uv.lock': `version = 1\n${tomlPackages('package')}` }),
  'pylock.toml': python({ 'pyproject.toml': pyproject, 'pylock.toml': tomlPackages('packages') }),
  Poetry: python({
    'pyproject.toml': `[tool.poetry.dependencies]
python = "^3.12"
Django = { version = "^5", extras = ["argon2"] }
flask-cors = "*"
[tool.poetry.group.test.dependencies]
pytest = "^8"
`,
    'poetry.lock': tomlPackages('package'),
  }),
  Pipenv: python({
    Pipfile: '[packages]\ndjango = "*"\nflask-cors = "*"\n[dev-packages]\npytest = "*"\n',
    'Pipfile.lock': JSON.stringify({
      _meta: {},
      default: {
        django: { version: '==5.1.4' },
        'flask-cors': { version: '==5.0.0' },
        asgiref: { version: '==3.8.1' },
      },
      develop: { pytest: { version: '==8.3.4' } },
    }),
  }),
  'requirements files': python({
    'api/requirements-dev.txt': '-r ../requirements.txt\npytest == 8.3.4  # tests\n',
    'requirements.txt': `--index-url https://index.example/simple
asgiref==3.8.1
    # via django
Django[argon2]==5.1.4 \\
    --hash=sha256:00
    # via -r requirements.in
Flask_Cors==5.0.0 ; python_version > "3"
unpinned>=1
`,
  }),
  Go: {
    files: {
      'go.mod': `module example.com/app

go 1.23.4

require github.com/gin-gonic/gin v1.10.0

require (
	github.com/jackc/pgx/v5 v5.7.1 // the driver
	golang.org/x/text v0.21.0 // indirect
)

exclude (
	github.com/gin-gonic/gin v1.9.0
)

replace github.com/jackc/pgx/v5 => github.com/jackc/pgx/v5 v5.7.2
`,
    },
    title: 'pgx loses text when we go offline',
    relevant: ['github.com/jackc/pgx/v5 v5.7.2'],
    others: ['Go 1.23.4', 'github.com/gin-gonic/gin v1.10.0'],
  },
  Cargo: {
    files: {
      'Cargo.lock': `version = 4

[[package]]
name = "app"
version = "0.1.0"
dependencies = ["serde_json", "rand 0.9.0"]
${['rand 0.8.5', 'rand 0.9.0', 'serde_json 1.0.134', 'itoa 1.0.14']
  .map((crate) => crate.split(' '))
  .map(([name, version]) => `\n[[package]]\nname = "${name}"\nversion = "${version}"\nsource = "registry"\n`)
  .join('')}`,
    },
    title: 'Seed rand in the app',
    relevant: ['rand 0.9.0'],
    others: ['serde_json 1.0.134'],
  },
};
