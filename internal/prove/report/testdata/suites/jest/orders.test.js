/* global describe, expect, test */
describe('orders [cw:TC-1@1]', () => {
  test('are placed', () => expect(12).toBe(12));
});

describe('returns', () => {
  test('are listed', () => expect([]).toEqual([]));
  test('are refunded [cw:TC-2@1]', () => expect(1).toBe(2));
  test.skip('are labelled [cw:TC-4@1]', () => {});
  test.todo('are collected [cw:TC-5@1]');
});
