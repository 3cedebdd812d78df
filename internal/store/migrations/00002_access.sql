-- +goose Up

-- A removed member keeps its row, so that an agent's name never becomes a person's.
CREATE TABLE members (
    org     TEXT   NOT NULL,
    project TEXT   NOT NULL,
    name    TEXT   NOT NULL,
    kind    TEXT   NOT NULL,
    role    TEXT   NOT NULL,
    owner   TEXT   NOT NULL,
    created BIGINT NOT NULL,
    removed BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (org, project, name),
    FOREIGN KEY (org, project) REFERENCES projects (org, id)
);

-- The hash is unique across projects, because a token is what names the project.
-- A token with no issuer was set by the server's configuration. A time of 0 is never.
CREATE TABLE member_tokens (
    org       TEXT   NOT NULL,
    project   TEXT   NOT NULL,
    id        TEXT   NOT NULL,
    member    TEXT   NOT NULL,
    hash      TEXT   NOT NULL UNIQUE,
    terms     TEXT   NOT NULL DEFAULT '{}',
    issued_by TEXT   NOT NULL DEFAULT '',
    created   BIGINT NOT NULL,
    expires   BIGINT NOT NULL DEFAULT 0,
    revoked   BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (org, project, id),
    FOREIGN KEY (org, project, member) REFERENCES members (org, project, name)
);

INSERT INTO members (org, project, name, kind, role, owner, created)
    SELECT org, project, name, 'person', 'administrator', '', created FROM tokens;
INSERT INTO member_tokens (org, project, id, member, hash, created)
    SELECT org, project, 'tok_' || name, name, hash, created FROM tokens;
DROP TABLE tokens;

-- The secret keys a project's chain. The link is what the entry after seq must follow.
CREATE TABLE audit_chains (
    org     TEXT   NOT NULL,
    project TEXT   NOT NULL,
    secret  BYTEA  NOT NULL,
    seq     BIGINT NOT NULL,
    link    TEXT   NOT NULL,
    PRIMARY KEY (org, project),
    FOREIGN KEY (org, project) REFERENCES projects (org, id)
);

CREATE TABLE audit (
    org     TEXT   NOT NULL,
    project TEXT   NOT NULL,
    seq     BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    actor   TEXT   NOT NULL,
    token   TEXT   NOT NULL,
    action  TEXT   NOT NULL,
    subject TEXT   NOT NULL,
    detail  TEXT   NOT NULL,
    payload BYTEA,
    hash    TEXT   NOT NULL,
    PRIMARY KEY (org, project, seq),
    FOREIGN KEY (org, project) REFERENCES projects (org, id)
);

CREATE INDEX audit_refusals ON audit (org, project, token, at) WHERE action = 'access.refused';
