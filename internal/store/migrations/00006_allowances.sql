-- +goose Up
-- One row for each thing that is counted, reused from one period to the next.
CREATE TABLE allowances (
    org     TEXT   NOT NULL,
    project TEXT   NOT NULL,
    name    TEXT   NOT NULL,
    used    BIGINT NOT NULL,
    ends    BIGINT NOT NULL,
    PRIMARY KEY (org, project, name),
    FOREIGN KEY (org, project) REFERENCES projects (org, id)
);

-- A site that asked to be left alone, and until when.
CREATE TABLE site_pauses (
    org     TEXT   NOT NULL,
    project TEXT   NOT NULL,
    site    TEXT   NOT NULL,
    ends    BIGINT NOT NULL,
    PRIMARY KEY (org, project, site),
    FOREIGN KEY (org, project) REFERENCES projects (org, id)
);
