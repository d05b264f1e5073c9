import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import { readdirSync } from 'node:fs';
import ts from 'typescript-eslint';

const services = readdirSync(new URL('services', import.meta.url));

/** Imports point one way: services → shared → schemas. Only the command line composes services. */
const forbid = (files, folders, message) => ({
  files: [files],
  rules: {
    'no-restricted-imports': ['error', { patterns: [{ regex: `^(\\.\\./)+(${folders.join('|')})(/|$)`, message }] }],
  },
});
const outside = ['infra', 'bench', 'test'];

export default defineConfig(
  { ignores: ['dist', '.cache', 'coverage', '**/node_modules'] },
  js.configs.recommended,
  ts.configs.strict,
  { files: ['*.mjs'], languageOptions: { globals: { URL: 'readonly' } } },
  {
    files: ['{schemas,shared,services,infra,bench}/**/*.{ts,tsx}'],
    ignores: ['shared/*/assembly/**'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/consistent-type-imports': ['error', { fixStyle: 'inline-type-imports' }],
    },
  },
  // AssemblyScript inlines on request only through decorators, which TypeScript allows only in classes.
  { files: ['shared/helstm/assembly/**'], rules: { '@typescript-eslint/no-extraneous-class': 'off' } },
  forbid('schemas/**', ['shared', 'services', ...outside], 'Schemas stand on nothing else in the project.'),
  forbid('shared/**', ['services', ...outside], 'shared/ may import only shared/ and schemas/.'),
  ...services.map((name) =>
    forbid(
      `services/${name}/**`,
      name === 'cli' ? outside : ['services', ...services.filter((other) => other !== name), ...outside],
      'A service imports shared/ and schemas/. Only the command line composes services.',
    ),
  ),
);
