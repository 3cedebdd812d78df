-- The key of the digests that are stored, which stays when the sealing key is rotated.

-- +goose Up
ALTER TABLE orgs ADD COLUMN digest_key BYTEA;
