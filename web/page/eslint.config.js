import js from '@eslint/js';
import ts from 'typescript-eslint';

export default ts.config(js.configs.recommended, ts.configs.strict, {
  files: ['src/**/*.ts'],
  rules: { '@typescript-eslint/explicit-module-boundary-types': 'error' },
});
