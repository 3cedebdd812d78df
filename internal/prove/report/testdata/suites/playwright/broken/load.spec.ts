import { test } from '@playwright/test';

test('is never found [cw:TC-1@1]', () => {});

throw new Error('this file cannot be loaded');
