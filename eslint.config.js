import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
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
  return {
    files: [`src/${layer}/**`],
    rules: { 'no-restricted-imports': ['error', { patterns: [pattern] }] },
  };
});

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
  layering,
);
