import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** What each folder of src may import. docs/architecture.md explains the layers. */
const LAYERS = {
  base: [],
  spark: ['base'],
  model: ['base', 'spark'],
  engine: ['base', 'spark'],
  listener: ['base', 'spark', 'model'],
  history: ['base', 'spark', 'model'],
  analyzers: ['base', 'spark', 'model'],
  alerts: ['base', 'spark', 'model', 'history'],
  views: ['base', 'spark', 'model', 'history', 'analyzers', 'alerts'],
  report: ['base', 'spark', 'model', 'views'],
  jobs: ['base', 'spark', 'model', 'engine', 'listener', 'history', 'analyzers'],
  app: [
    'base',
    'spark',
    'model',
    'engine',
    'listener',
    'history',
    'analyzers',
    'alerts',
    'views',
    'report',
    'jobs',
  ],
};

const layering = Object.entries(LAYERS).map(([layer, allowed]) => {
  const forbidden = [...Object.keys(LAYERS), 'cli'].filter((other) => ![layer, ...allowed].includes(other));
  const pattern = {
    regex: `^(\\.\\./)+(${forbidden.join('|')})/`,
    message: `src/${layer} may import only: ${allowed.join(', ') || 'itself'}.`,
  };
  const dialects = {
    regex: '/plan/dialects/',
    message: 'Use the typed operators of spark/plan/operator.ts.',
  };
  return {
    files: [`src/${layer}/**`],
    rules: { 'no-restricted-imports': ['error', { patterns: [pattern, dialects] }] },
  };
});

const imports = [
  {
    files: ['**/*.ts'],
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts'],
      // An import names the compiled `.js` file, and the rules must follow it to the source.
      'import-x/resolver-next': [createNodeResolver({ extensionAlias: { '.js': ['.ts', '.js'] } })],
    },
    rules: {
      'import-x/order': [
        'error',
        {
          groups: ['builtin', 'external', 'parent', 'sibling'],
          alphabetize: { order: 'asc' },
          'newlines-between': 'never',
        },
      ],
      'import-x/no-duplicates': ['error', { 'prefer-inline': true }],
    },
  },
  {
    files: ['src/**/*.ts'],
    rules: { 'import-x/no-cycle': ['error', { includeTypes: true, ignoreExternal: true }] },
  },
  {
    files: ['src/**/*.ts'],
    ignores: ['src/engine/**'],
    rules: {
      'import-x/no-restricted-paths': [
        'error',
        {
          basePath: import.meta.dirname,
          zones: [
            {
              target: 'src',
              from: 'src/engine',
              except: ['index.ts'],
              message: 'Import the engine only through src/engine/index.ts.',
            },
          ],
        },
      ],
    },
  },
];

export default defineConfig(
  { ignores: ['dist', '.cache'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['test/**/*.ts', '*.ts'], extends: [tseslint.configs.recommended] },
  {
    files: ['src/**/*.ts', 'scripts/**/*.ts', 'bench/**/*.ts'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': [
        'error',
        { allowNumber: true, allowBoolean: true },
      ],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  // Loops over typed arrays index within bounds that the compiler cannot see.
  {
    files: ['src/engine/**', 'src/listener/**/codecs/**'],
    rules: { '@typescript-eslint/no-non-null-assertion': 'off' },
  },
  {
    files: ['src/analyzers/**'],
    rules: {
      'no-restricted-properties': [
        'error',
        ...['line', 'details', 'accumulators'].map((property) => ({
          property,
          message:
            "Rules do not read Spark's plan text. Have the dialect put the fact in a field of the operator.",
        })),
      ],
    },
  },
  layering,
  imports,
);
