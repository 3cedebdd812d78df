import assert from 'node:assert';
import { describe, it } from 'node:test';

describe('orders [cw:REQ-1@1]', () => {
  describe('by phone [cw:TC-1@1]', () => {
    it('are placed', () => {});
    it('are totalled', () => assert.equal(12, 13));
  });
  it('are returned', { skip: true }, () => {});
  it('are refunded', { todo: true }, () => {});
});

it('stands alone', () => {});
