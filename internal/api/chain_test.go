package api

import (
	"github.com/clickwright/clickwright/internal/govern/roles"
	"github.com/clickwright/clickwright/internal/run"
)

func init() {
	for _, route := range []string{"GET /api/chain", "GET /api/chain/{key}", "GET /api/chain/{key}/versions/{version}", "GET /api/coverage", "GET /api/failures"} {
		rules[route] = rule{roles: roles.All, actions: []run.Action{run.MayView, run.MayApprove}, scoped: true}
	}
	rules["POST /api/chain"], rules["POST /api/chain/{key}/submit"] = teaching, teaching
	rules["POST /api/chain/{key}/discard"] = rule{roles: teaching.roles, actions: teaching.actions, people: true, scoped: true}
	for _, verb := range []string{"cases", "automate", "run"} {
		rules["POST /api/chain/{key}/"+verb] = teaching
	}
	analysing := rule{roles: []run.Role{run.Administrator, run.Teacher, run.Approver}, actions: []run.Action{run.MayTeach, run.MayApprove}, scoped: true}
	rules["POST /api/chain/{key}/review"] = analysing
	// The run is another member's, which a token that may only teach cannot see.
	rules["POST /api/runs/{id}/explain"] = rule{roles: analysing.roles, actions: approving.actions, scoped: true}
	for _, verb := range []string{"approve", "send-back", "retire"} {
		rules["POST /api/chain/{key}/"+verb] = approving
	}
}
