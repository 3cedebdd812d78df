-- +goose Up

-- A held call. Its connector, version, account and caller are those of its run.
-- The state leaves 'pending' once. Until announced is set, no webhook has been queued.
CREATE TABLE approvals (
    org        TEXT   NOT NULL,
    project    TEXT   NOT NULL,
    id         TEXT   NOT NULL,
    run_id     TEXT   NOT NULL,
    state      TEXT   NOT NULL,
    reason     TEXT   NOT NULL,
    call       BYTEA  NOT NULL,
    expires    BIGINT NOT NULL,
    announced  BIGINT NOT NULL DEFAULT 0,
    decided    BIGINT NOT NULL DEFAULT 0,
    decided_by TEXT   NOT NULL DEFAULT '',
    note       BYTEA,
    PRIMARY KEY (org, project, id),
    UNIQUE (org, project, run_id),
    FOREIGN KEY (org, project, run_id) REFERENCES runs (org, project, id) ON DELETE CASCADE
);

CREATE INDEX approvals_pending ON approvals (expires) WHERE state = 'pending';

-- A version that an administrator has allowed to delete or pay.
CREATE TABLE allowed_versions (
    org       TEXT NOT NULL,
    project   TEXT NOT NULL,
    connector TEXT NOT NULL,
    version   TEXT NOT NULL,
    PRIMARY KEY (org, project, connector, version),
    FOREIGN KEY (org, project, connector, version) REFERENCES versions (org, project, connector, version) ON DELETE CASCADE
);
