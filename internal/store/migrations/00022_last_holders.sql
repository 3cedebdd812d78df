-- +goose Up
-- Nothing reads who had a lease last.
DROP TABLE last_holders;
