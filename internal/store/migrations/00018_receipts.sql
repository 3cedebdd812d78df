-- +goose Up
-- The installation's signing keys, which stand in the default project. The highest number signs.
-- The public half is sealed too, so that nobody adds a trusted key by writing a row.
CREATE TABLE signing_keys (
    org     TEXT   NOT NULL,
    project TEXT   NOT NULL,
    number  BIGINT NOT NULL,
    pair    BYTEA  NOT NULL,
    PRIMARY KEY (org, project, number),
    FOREIGN KEY (org, project) REFERENCES projects (org, id)
);

-- A run has one receipt, and a second only if it was unknown and then settled.
CREATE TABLE receipts (
    org     TEXT  NOT NULL,
    project TEXT  NOT NULL,
    run_id  TEXT  NOT NULL,
    status  TEXT  NOT NULL,
    receipt BYTEA NOT NULL,
    PRIMARY KEY (org, project, run_id, status),
    FOREIGN KEY (org, project, run_id) REFERENCES runs (org, project, id) ON DELETE CASCADE
);

-- What a run that is no call was asked to do, for its receipt.
CREATE TABLE briefs (
    org     TEXT  NOT NULL,
    project TEXT  NOT NULL,
    run_id  TEXT  NOT NULL,
    brief   BYTEA NOT NULL,
    PRIMARY KEY (org, project, run_id),
    FOREIGN KEY (org, project, run_id) REFERENCES runs (org, project, id) ON DELETE CASCADE
);

-- The receipt and the code of a test that ran in another project, such as the visitors'.
CREATE TABLE imported_receipts (
    org      TEXT  NOT NULL,
    project  TEXT  NOT NULL,
    run_id   TEXT  NOT NULL,
    imported BYTEA NOT NULL,
    PRIMARY KEY (org, project, run_id),
    FOREIGN KEY (org, project) REFERENCES projects (org, id)
);

-- The hash is that of the code in the link, which is what names the project.
-- The file is signed anew with each acceptance, and acceptances counts them.
CREATE TABLE proof_links (
    org         TEXT   NOT NULL,
    project     TEXT   NOT NULL,
    id          TEXT   NOT NULL,
    hash        TEXT   NOT NULL UNIQUE,
    kind        TEXT   NOT NULL,
    subject     TEXT   NOT NULL,
    parts       TEXT   NOT NULL,
    created     BIGINT NOT NULL,
    created_by  TEXT   NOT NULL,
    expires     BIGINT NOT NULL,
    revoked     BIGINT NOT NULL DEFAULT 0,
    revoked_by  TEXT   NOT NULL DEFAULT '',
    acceptances BIGINT NOT NULL DEFAULT 0,
    file        BYTEA  NOT NULL,
    PRIMARY KEY (org, project, id),
    FOREIGN KEY (org, project) REFERENCES projects (org, id)
);
