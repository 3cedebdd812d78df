package decide

import (
	"context"
	"strings"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/run"
)

// A SuiteRetirement is a person's word that CI no longer runs a suite.
type SuiteRetirement struct {
	Suite string `json:"suite"`
	Note  string `json:"note" doc:"The reason, for the audit log."`
}

// RetireSuite takes a suite's last run out of the coverage, where it would stay for good.
func RetireSuite(ctx context.Context, a *app.App, p run.Principal, r SuiteRetirement) error {
	if err := (Ruling{Note: r.Note}).check(a, p, "say why its results no longer count"); err != nil {
		return err
	}
	return a.RetireSuite(ctx, p, r.Suite, strings.TrimSpace(r.Note))
}
