import usual from '../../../test/mcp/client/eslint.config.js';

// Node loads the harness as CommonJS, and tsc checks its names.
export default [...usual, { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off', 'no-undef': 'off' } }];
