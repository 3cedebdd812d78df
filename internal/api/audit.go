package api

import (
	"context"

	"github.com/clickwright/clickwright/internal/app"
)

type auditInput struct {
	Actor   string `query:"actor"`
	Action  string `query:"action" doc:"A whole action, such as token.issued, or its first part."`
	Subject string `query:"subject"`
	Limit   int    `query:"limit" minimum:"1" maximum:"1000" default:"50"`
	Before  int64  `query:"before" minimum:"1" doc:"The number of the last entry of the previous page."`
}

type auditEntryInput struct {
	Seq    int64 `path:"seq"`
	Reveal bool  `query:"reveal" doc:"Leave personal data in the payload. This is recorded."`
}

type verifyInput struct {
	Head string `query:"head" doc:"The head that an earlier check reported, which the chain must still hold."`
}

func (s *server) auditRoutes() {
	route(s, operation("list-audit", "GET /api/audit", "List the audit log, the newest entry first"),
		func(ctx context.Context, who caller, in *auditInput) (*reply[[]app.AuditEntry], error) {
			filter := app.AuditFilter{Actor: in.Actor, Action: in.Action, Subject: in.Subject, Limit: in.Limit, Before: in.Before}
			return replyWith(s.app.AuditLog(ctx, who.Principal, filter))
		})

	route(s, operation("verify-audit", "GET /api/audit/verify", "Check the audit log's chain"),
		func(ctx context.Context, who caller, in *verifyInput) (*reply[app.AuditReport], error) {
			return replyWith(s.app.VerifyAudit(ctx, who.Principal, in.Head))
		})

	route(s, operation("get-audit-entry", "GET /api/audit/{seq}", "Get an audit entry with its payload"),
		func(ctx context.Context, who caller, in *auditEntryInput) (*reply[app.AuditRecord], error) {
			return replyWith(s.app.AuditRecord(ctx, who.Principal, in.Seq, in.Reveal))
		})
}
