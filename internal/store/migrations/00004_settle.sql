-- +goose Up
-- What it takes to find out later whether a run's write landed. A row is stored before the run's row in writes.
CREATE TABLE attempts (
    org      TEXT  NOT NULL,
    project  TEXT  NOT NULL,
    run_id   TEXT  NOT NULL,
    evidence BYTEA NOT NULL,
    settled  BIGINT,
    PRIMARY KEY (org, project, run_id),
    FOREIGN KEY (org, project, run_id) REFERENCES runs (org, project, id) ON DELETE CASCADE
);
