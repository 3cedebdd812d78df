package api

import (
	"github.com/clickwright/clickwright/internal/app"
)

func (s *server) testCheckRoutes() {
	op := operation("check-test", "POST /api/tests/check", "Check a Playwright test, or a repair of one, against the rules")
	op.RequestBody = jsonBodyOf[app.TestCheck](s)
	route(s, op, decoding(s.app.CheckTest))
}
