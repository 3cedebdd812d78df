package mcp

import (
	"context"
	"regexp"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

const (
	maxWaitSeconds = 50
	// askEvery is how often a held run is read again.
	askEvery = 500 * time.Millisecond
)

var runID = regexp.MustCompile(`^\w{1,100}$`)

// readRun reads arguments that name a run, whose id may become part of a route.
func readRun(schema *connector.Schema, arguments []byte) (connector.Values, error) {
	values, err := read(schema, arguments)
	if err == nil && !runID.MatchString(values["run_id"]) {
		err = run.Fail(run.Invalid, "run_id must be that of an answer, such as run_4f2k")
	}
	return values, err
}

func (s *Server) wait(ctx context.Context, arguments []byte) *sdk.CallToolResult {
	values, err := readRun(waitArguments, arguments)
	if err != nil {
		return untold(err)
	}
	seconds, err := count(values, "seconds", int(patience/time.Second), maxWaitSeconds)
	if err != nil {
		return untold(err)
	}
	id, wait := values["run_id"], time.Duration(seconds)*time.Second
	if f := s.flights.byTicket(id); f != nil {
		if _, err := s.backend.Offer(ctx); err != nil { // the token may have ended since
			return untold(err)
		}
		return s.follow(ctx, f, wait)
	}
	for deadline := time.Now().Add(wait); ; {
		answer, err := s.backend.Answer(ctx, id, max(0, time.Until(deadline)))
		if err != nil {
			return untold(err)
		}
		if waiting := answer.Status == run.Held || answer.Status == run.Queued; !waiting || time.Until(deadline) < askEvery {
			s.flights.heard(ctx, answer)
			return s.resultOf(ctx, answer)
		}
		select {
		case <-time.After(askEvery):
		case <-ctx.Done():
			return untold(ctx.Err())
		}
	}
}

// follow gives a flight's result, or says how to go on waiting.
func (s *Server) follow(ctx context.Context, f *flight, wait time.Duration) *sdk.CallToolResult {
	switch end, ended := s.flights.await(ctx, f, wait); {
	case !ended:
		return replyOf(f.pending()).result()
	case end.browsed != nil:
		return end.browsed.result()
	default:
		return s.resultOf(ctx, end.answer)
	}
}

func (s *Server) page(ctx context.Context, arguments []byte) *sdk.CallToolResult {
	values, err := readRun(pageArguments, arguments)
	if err != nil {
		return untold(err)
	}
	answer, err := s.backend.Answer(ctx, values["run_id"], 0)
	if err != nil {
		return untold(err)
	}
	name := values["output"]
	items, ok := itemsOf(answer.Outputs[name])
	if !ok {
		return untold(run.Fail(run.Invalid, "the run is %s, and has no list %s among its outputs", answer.Status, connector.Quote(name)))
	}
	offset, err := count(values, "offset", 0, len(items))
	if err != nil {
		return untold(err)
	}
	answer.Outputs = object{name: items[offset:]}
	return replyFrom(answer, offset).result()
}
