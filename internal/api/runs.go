package api

import (
	"context"
	"iter"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/run"
)

func (s *server) runRoutes() {
	route(s, operation("list-runs", "GET /api/runs", "List runs, the newest first, without their outputs"), s.runs)
	route(s, operation("get-run", "GET /api/runs/{id}", "Get a run with its answer"), s.run)

	op := operation("follow-run", "GET /api/runs/{id}/events", "Follow a run's events, from the first or after Last-Event-ID")
	op.Responses = answers("Server-sent events, until the run ends.", map[string]*huma.MediaType{streamType: media[run.Event](s)})
	route(s, op, s.events)

	op = operation("get-artifact", "GET /api/runs/{id}/artifacts/{name}", "Get a file that a run saved")
	op.Responses = answers("The file.", map[string]*huma.MediaType{"image/*": {}, binaryType: {}})
	route(s, op, s.artifact)
	s.runDetailRoutes()
}

type runsInput struct {
	Connector string    `query:"connector"`
	Status    string    `query:"status"`
	Kind      string    `query:"kind"`
	Caller    string    `query:"caller"`
	Search    string    `query:"q" maxLength:"255" doc:"The start of a run's id, a whole idempotency key, or a part of the name of a connector, an account or a caller."`
	Since     time.Time `query:"since" doc:"Only runs that started then or later."`
	Until     time.Time `query:"until" doc:"Only runs that started earlier."`
	Limit     int       `query:"limit" minimum:"1" maximum:"1000" default:"50"`
	Before    string    `query:"before" doc:"The id of the last run of the previous page."`
}

func (s *server) runs(ctx context.Context, who caller, in *runsInput) (*reply[[]run.Run], error) {
	runs, err := s.app.Runs(ctx, who.Principal, app.RunFilter{
		Connector: in.Connector, Status: run.Status(in.Status), Kind: run.Kind(in.Kind), Caller: in.Caller,
		Search: in.Search, Since: in.Since, Until: in.Until, Limit: in.Limit, Before: in.Before,
	})
	for _, r := range runs {
		s.link(r.Answer)
	}
	return replyWith(runs, err)
}

func (s *server) run(ctx context.Context, who caller, in *idInput) (*reply[*run.Run], error) {
	r, err := s.app.Run(ctx, who.Principal, in.ID)
	if err != nil {
		return nil, err
	}
	s.link(r.Answer)
	return replyWith(r, nil)
}

type eventsInput struct {
	ID    string `path:"id"`
	After int    `header:"Last-Event-ID" minimum:"0"`
}

func (s *server) events(ctx context.Context, who caller, in *eventsInput) (*huma.StreamResponse, error) {
	return following(s.app.Events(untilClosing(ctx), who.Principal, in.ID, in.After))
}

func following(events iter.Seq2[run.Event, error], err error) (*huma.StreamResponse, error) {
	if err != nil {
		return nil, err
	}
	return &huma.StreamResponse{Body: func(reply huma.Context) {
		_, w := humago.Unwrap(reply)
		relay(w, func(out *outbox) {
			for event, err := range events {
				if err != nil {
					return // the reader sees no "finished", and resumes with Last-Event-ID
				}
				out.addEvent(event)
			}
		})
	}}, nil
}

const binaryType = "application/octet-stream"

type artifactInput struct {
	ID   string `path:"id"`
	Name string `path:"name"`
}

type artifactReply struct {
	ContentType string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Body        []byte
}

func (s *server) artifact(ctx context.Context, who caller, in *artifactInput) (*artifactReply, error) {
	data, err := s.app.Artifact(ctx, who.Principal, in.ID, in.Name)
	out := &artifactReply{ContentType: binaryType, Body: data}
	// A download or a saved page is the site's, and must not run as one of this server's.
	switch kind := http.DetectContentType(data); {
	case strings.HasPrefix(in.Name, app.FileArtifact):
		out.Disposition = "attachment"
	case strings.HasPrefix(kind, "image/"):
		out.ContentType = kind
	case strings.HasSuffix(in.Name, ".html"):
		out.ContentType = "text/plain; charset=utf-8"
	}
	return out, err
}
