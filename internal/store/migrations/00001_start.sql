-- This file runs unchanged on SQLite and PostgreSQL. Times are microseconds
-- since 1970. Every BYTEA column is sealed; SQLite keeps such values as blobs.

-- +goose Up
CREATE TABLE orgs (
    id        TEXT NOT NULL PRIMARY KEY,
    key_check BYTEA
);

CREATE TABLE projects (
    org TEXT NOT NULL REFERENCES orgs (id),
    id  TEXT NOT NULL,
    PRIMARY KEY (org, id)
);

INSERT INTO orgs (id) VALUES ('default');
INSERT INTO projects (org, id) VALUES ('default', 'default');

-- An owner is a process. It serves every project, so it belongs to none.
CREATE TABLE owners (
    id      TEXT   NOT NULL PRIMARY KEY,
    expires BIGINT NOT NULL
);

CREATE TABLE leases (
    org     TEXT   NOT NULL,
    project TEXT   NOT NULL,
    name    TEXT   NOT NULL,
    owner   TEXT   NOT NULL,
    ticket  BIGINT NOT NULL,
    PRIMARY KEY (org, project, name),
    FOREIGN KEY (org, project) REFERENCES projects (org, id)
);

-- A deleted account keeps a row with no secrets, so that sign_in_rev never repeats.
CREATE TABLE accounts (
    org         TEXT   NOT NULL,
    project     TEXT   NOT NULL,
    name        TEXT   NOT NULL,
    hosts       TEXT   NOT NULL DEFAULT '[]',
    secrets     BYTEA,
    rejected    TEXT   NOT NULL DEFAULT '',
    sign_in     BYTEA,
    sign_in_rev BIGINT NOT NULL DEFAULT 0,
    updated     BIGINT NOT NULL,
    PRIMARY KEY (org, project, name),
    FOREIGN KEY (org, project) REFERENCES projects (org, id)
);

CREATE TABLE connectors (
    org            TEXT NOT NULL,
    project        TEXT NOT NULL,
    id             TEXT NOT NULL,
    active_version TEXT NOT NULL,
    PRIMARY KEY (org, project, id),
    FOREIGN KEY (org, project) REFERENCES projects (org, id)
);

CREATE TABLE versions (
    org        TEXT   NOT NULL,
    project    TEXT   NOT NULL,
    connector  TEXT   NOT NULL,
    version    TEXT   NOT NULL,
    created    BIGINT NOT NULL,
    created_by TEXT   NOT NULL,
    origin     TEXT   NOT NULL,
    run_id     TEXT   NOT NULL,
    document   TEXT   NOT NULL,
    private    BYTEA,
    PRIMARY KEY (org, project, connector, version),
    FOREIGN KEY (org, project, connector) REFERENCES connectors (org, project, id)
);

CREATE TABLE activations (
    org          TEXT   NOT NULL,
    project      TEXT   NOT NULL,
    connector    TEXT   NOT NULL,
    seq          BIGINT NOT NULL,
    version      TEXT   NOT NULL,
    activated    BIGINT NOT NULL,
    activated_by TEXT   NOT NULL,
    PRIMARY KEY (org, project, connector, seq),
    FOREIGN KEY (org, project, connector, version) REFERENCES versions (org, project, connector, version)
);

-- A run names its connector without a foreign key, since a teach comes before it.
CREATE TABLE runs (
    org           TEXT   NOT NULL,
    project       TEXT   NOT NULL,
    id            TEXT   NOT NULL,
    kind          TEXT   NOT NULL,
    connector     TEXT   NOT NULL,
    version       TEXT   NOT NULL,
    account       TEXT   NOT NULL,
    caller        TEXT   NOT NULL,
    status        TEXT   NOT NULL,
    wrote         TEXT   NOT NULL,
    lane          TEXT   NOT NULL,
    owner         TEXT   NOT NULL,
    key_hash      TEXT,
    inputs_digest TEXT   NOT NULL,
    started       BIGINT NOT NULL,
    ended         BIGINT,
    answer        BYTEA,
    PRIMARY KEY (org, project, id),
    FOREIGN KEY (org, project) REFERENCES projects (org, id)
);

CREATE UNIQUE INDEX runs_by_key ON runs (org, project, connector, key_hash) WHERE key_hash IS NOT NULL;
CREATE INDEX runs_by_connector ON runs (org, project, connector, id);
CREATE INDEX runs_running ON runs (owner) WHERE status = 'running';

-- A row here is on the disk before its request leaves.
CREATE TABLE writes (
    org     TEXT   NOT NULL,
    project TEXT   NOT NULL,
    run_id  TEXT   NOT NULL,
    step    TEXT   NOT NULL,
    marked  BIGINT NOT NULL,
    PRIMARY KEY (org, project, run_id, step),
    FOREIGN KEY (org, project, run_id) REFERENCES runs (org, project, id) ON DELETE CASCADE
);

CREATE TABLE events (
    org     TEXT   NOT NULL,
    project TEXT   NOT NULL,
    run_id  TEXT   NOT NULL,
    seq     BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    kind    TEXT   NOT NULL,
    step    TEXT   NOT NULL,
    message TEXT   NOT NULL,
    PRIMARY KEY (org, project, run_id, seq),
    FOREIGN KEY (org, project, run_id) REFERENCES runs (org, project, id) ON DELETE CASCADE
);

CREATE TABLE artifacts (
    org     TEXT NOT NULL,
    project TEXT NOT NULL,
    run_id  TEXT NOT NULL,
    name    TEXT NOT NULL,
    PRIMARY KEY (org, project, run_id, name),
    FOREIGN KEY (org, project, run_id) REFERENCES runs (org, project, id) ON DELETE CASCADE
);

-- The hash is unique across projects, because a token is what names the project.
CREATE TABLE tokens (
    org     TEXT   NOT NULL,
    project TEXT   NOT NULL,
    name    TEXT   NOT NULL,
    hash    TEXT   NOT NULL UNIQUE,
    created BIGINT NOT NULL,
    PRIMARY KEY (org, project, name),
    FOREIGN KEY (org, project) REFERENCES projects (org, id)
);
