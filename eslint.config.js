import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['build/', 'build-*/'] },
  js.configs.recommended,
  {
    languageOptions: {
      globals: {
        ...globals.node,
        // What the package's `globals` export installs.
        ...Object.fromEntries(
          Object.entries(globals.browser).filter(([name]) => /^GPU/.test(name)),
        ),
      },
    },
    rules: {
      eqeqeq: ['error', 'smart'],
      'no-var': 'error',
      'prefer-const': 'error',
      'no-unused-vars': ['error', { argsIgnorePattern: '^_' }],
    },
  },
];
