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
	rules["POST /api/chain/{key}/review"], rules["POST /api/runs/{id}/explain"] = analysing, analysing
	for _, verb := range []string{"approve", "send-back", "retire"} {
		rules["POST /api/chain/{key}/"+verb] = approving
	}
}
