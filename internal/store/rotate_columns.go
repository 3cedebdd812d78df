package store

// A sealedColumn is a BYTEA column whose rows belong to a project.
type sealedColumn struct {
	table, column string
	// label and the values of keys are what [place] was given. With org and project, keys are the table's primary key.
	label string
	keys  []string
}

// sealedColumns are what a rotation seals anew, beside the artifacts and the two
// columns of orgs. A test fails for a column that is missing here.
var sealedColumns = []sealedColumn{
	{"accounts", "secrets", "secrets", []string{"name"}},
	{"accounts", "sign_in", "sign-in", []string{"name"}},
	{"versions", "private", "private", []string{"connector", "version"}},
	{"runs", "answer", "answer", []string{"id"}},
	{"attempts", "evidence", "evidence", []string{"run_id"}},
	{"approvals", "call", "held-call", []string{"id"}},
	{"approvals", "note", "approval-note", []string{"id"}},
	{"audit_chains", "secret", "audit-secret", nil},
	{"audit", "payload", "audit-payload", []string{"seq"}},
}
