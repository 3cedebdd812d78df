-- +goose Up
-- A connection to GitHub that a member has begun. Its state is kept as a hash.
CREATE TABLE github_setups (
    org     TEXT   NOT NULL,
    project TEXT   NOT NULL,
    hash    TEXT   NOT NULL,
    member  TEXT   NOT NULL,
    expires BIGINT NOT NULL,
    setup   BYTEA  NOT NULL,
    PRIMARY KEY (org, project, hash),
    FOREIGN KEY (org, project) REFERENCES projects (org, id)
);

-- A project's repository. No token is kept.
CREATE TABLE github_links (
    org          TEXT   NOT NULL,
    project      TEXT   NOT NULL,
    installation BIGINT NOT NULL,
    repository   BIGINT NOT NULL,
    link         TEXT   NOT NULL,
    problem      TEXT   NOT NULL,
    PRIMARY KEY (org, project),
    FOREIGN KEY (org, project) REFERENCES projects (org, id)
);

-- The pull request of an approved version, with the digest of the note that it was last given.
CREATE TABLE github_pulls (
    org     TEXT   NOT NULL,
    project TEXT   NOT NULL,
    ref     TEXT   NOT NULL,
    number  BIGINT NOT NULL,
    state   TEXT   NOT NULL,
    pull    TEXT   NOT NULL,
    note    TEXT   NOT NULL,
    PRIMARY KEY (org, project, ref),
    FOREIGN KEY (org, project) REFERENCES github_links (org, project)
);

-- The webhooks that have been dealt with.
CREATE TABLE github_deliveries (
    org      TEXT   NOT NULL,
    project  TEXT   NOT NULL,
    digest   TEXT   NOT NULL,
    received BIGINT NOT NULL,
    PRIMARY KEY (org, project, digest),
    FOREIGN KEY (org, project) REFERENCES projects (org, id)
);
