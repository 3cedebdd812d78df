-- +goose Up
-- A requirement, a case or an automation, as it stands.
CREATE TABLE chain_items (
    org      TEXT   NOT NULL,
    project  TEXT   NOT NULL,
    id       TEXT   NOT NULL,
    revision BIGINT NOT NULL,
    -- What the trials of its approved code go by, or empty.
    subject  TEXT   NOT NULL,
    head     BYTEA  NOT NULL,
    -- That of its draft, apart so that a list need not read it.
    code     BYTEA,
    PRIMARY KEY (org, project, id),
    FOREIGN KEY (org, project) REFERENCES projects (org, id)
);

-- No statement changes or deletes a row of the next two, but to seal it with another key.
CREATE TABLE chain_versions (
    org      TEXT   NOT NULL,
    project  TEXT   NOT NULL,
    item     TEXT   NOT NULL,
    version  BIGINT NOT NULL,
    document BYTEA  NOT NULL,
    PRIMARY KEY (org, project, item, version),
    FOREIGN KEY (org, project, item) REFERENCES chain_items (org, project, id)
);

CREATE TABLE chain_changes (
    org      TEXT   NOT NULL,
    project  TEXT   NOT NULL,
    item     TEXT   NOT NULL,
    revision BIGINT NOT NULL,
    document BYTEA  NOT NULL,
    PRIMARY KEY (org, project, item, revision),
    FOREIGN KEY (org, project, item) REFERENCES chain_items (org, project, id)
);

-- A run of a Playwright test, by a digest of its code and the origin that it ran against.
CREATE TABLE trials (
    org     TEXT   NOT NULL,
    project TEXT   NOT NULL,
    subject TEXT   NOT NULL,
    run_id  TEXT   NOT NULL,
    passed  BIGINT NOT NULL,
    started BIGINT NOT NULL,
    PRIMARY KEY (org, project, subject, run_id),
    FOREIGN KEY (org, project, run_id) REFERENCES runs (org, project, id) ON DELETE CASCADE
);
