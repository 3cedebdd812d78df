-- +goose Up
-- One run of a team's own CI, with what orders it among those of its suite.
CREATE TABLE ci_runs (
    org      TEXT   NOT NULL,
    project  TEXT   NOT NULL,
    id       TEXT   NOT NULL,
    suite    TEXT   NOT NULL,
    branch   TEXT   NOT NULL,
    on_main  BIGINT NOT NULL,
    started  BIGINT NOT NULL,
    unproven BIGINT NOT NULL,
    pushes   BIGINT NOT NULL,
    retired  BIGINT NOT NULL,
    PRIMARY KEY (org, project, id),
    FOREIGN KEY (org, project) REFERENCES projects (org, id)
);
CREATE INDEX ci_runs_by_suite ON ci_runs (org, project, suite, on_main, started);

-- The summary of some of its reports.
CREATE TABLE pushes (
    org     TEXT   NOT NULL,
    project TEXT   NOT NULL,
    id      TEXT   NOT NULL,
    digest  TEXT   NOT NULL,
    suite   TEXT   NOT NULL,
    ci_run  TEXT   NOT NULL,
    created BIGINT NOT NULL,
    head    BYTEA  NOT NULL,
    listing BYTEA  NOT NULL,
    PRIMARY KEY (org, project, id),
    UNIQUE (org, project, digest),
    FOREIGN KEY (org, project) REFERENCES projects (org, id)
);
CREATE INDEX pushes_by_run ON pushes (org, project, ci_run);
CREATE INDEX pushes_by_time ON pushes (org, project, created);
