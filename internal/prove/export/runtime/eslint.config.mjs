export { default } from '../../../../test/mcp/client/eslint.config.js';
