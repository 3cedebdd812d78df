package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/clickwright/clickwright/internal/agent"
	"github.com/clickwright/clickwright/internal/agent/browse"
	"github.com/clickwright/clickwright/internal/agent/plan"
	"github.com/clickwright/clickwright/internal/agent/tool"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

const (
	// maxSessionIdle is how long a browser is kept for an agent that does nothing.
	maxSessionIdle = 15 * time.Minute
	// maxToolWait is below the minute after which clients give up on a call.
	maxToolWait = 40 * time.Second

	startTool, closeTool, waitTool, navigateTool = "browser_start", "browser_close", "browser_wait_for", "browser_navigate"
)

// A ToolAnswer is what an outside agent is told of one call.
type ToolAnswer struct {
	RunID   string  `json:"run_id,omitempty"`
	Text    string  `json:"text" doc:"Fit for a model: without secrets, and with the page marked as data."`
	Image   []byte  `json:"image,omitempty" doc:"A PNG."`
	Failed  bool    `json:"failed,omitempty"`
	Waiting bool    `json:"waiting,omitempty" doc:"A person has to answer first. browser_wait_for goes on."`
	Taught  *Taught `json:"taught,omitempty" doc:"What connector_publish made."`
}

// A session is the browser of an outside agent. Its one goroutine takes each call in turn, so a call can outlast the request that made it.
type session struct {
	o     *outing
	calls chan toolCall
	asked chan string
	ended chan struct{}
	// taught is set by the call that publishes.
	taught *Taught

	mu      sync.Mutex
	pending chan ToolAnswer
}

type toolCall struct {
	name, arguments string
	answer          chan ToolAnswer
}

type startArgs struct {
	Charter
	Goal   string         `json:"goal,omitempty"`
	Inputs map[string]any `json:"inputs,omitempty" jsonschema:"example values by name; type each as {{name}}"`
}

type publishArgs struct {
	ID string `json:"id,omitempty" jsonschema:"one that exists gets a new version; a free one is chosen if left out"`
	plan.Claim
	plan.Proposal
}

// SessionTools lists the tools of [App.UseTool].
func SessionTools() []tool.Tool {
	tools := new(session).tools()
	for i := range tools {
		tools[i].Run = nil
	}
	return tools
}

func (s *session) tools() []tool.Tool {
	start := tool.New(startTool, "Open a fresh, recorded browser, in place of any other. Do the task once in it, typing inputs and secrets as {{placeholders}}, "+
		"read its outputs with browser_extract, and call connector_publish. Each action returns the page, whose elements have refs.",
		func(context.Context, startArgs) (tool.Result, error) {
			if err := s.o.begin(); err != nil {
				return tool.Result{}, tool.Fatal{Err: err}
			}
			return tool.Result{Text: s.o.briefing()}, nil
		})
	publish := tool.New("connector_publish", "Compile what was done in the browser, without its dead ends, and publish it as a connector. It sends no write, and closes the browser.", s.publish)
	stop := tool.New(closeTool, "Close the browser without publishing.", func(context.Context, struct{}) (tool.Result, error) {
		return tool.Result{Text: "Closed.", Done: true}, nil
	})
	return slices.Concat([]tool.Tool{start}, browse.Tools(s.o), []tool.Tool{stop, publish})
}

func (s *session) publish(ctx context.Context, args publishArgs) (tool.Result, error) {
	naming := Naming{ID: args.ID}
	_, err := examples(nil, naming)
	if err = cmp.Or(err, s.o.app.Authorise(s.o.p, run.MayTeach, args.ID)); err != nil {
		return tool.Result{}, err
	}
	made, err := s.o.check(ctx, args.Claim)
	if err != nil {
		return tool.Result{}, err
	}
	made.Recording.Lesson.Goal = s.o.goal
	// Nothing is lost yet, so an agent that is still there can mend its proposal.
	if made.Adopt(args.Proposal); len(made.Rejected) > 0 {
		return tool.Result{}, errors.New("nothing was published. Mend these, or leave them out: " + strings.ReplaceAll(strings.Join(made.Rejected, " "), "Left out ", ""))
	}
	s.taught = new(s.o.publish(made, naming))
	if s.taught.Status != run.OK {
		return tool.Result{Done: true}, errors.New(s.taught.Message)
	}
	text := fmt.Sprintf("Published %s %s at POST %s (lanes: %s).", s.taught.ID, s.taught.Version, s.taught.Path, strings.Join(s.taught.Lanes, ", "))
	if !s.taught.Active {
		text += " It would break callers, so it waits for a person to activate it."
	}
	return tool.Result{Text: text, Data: strings.Join(s.taught.Notes, "\n"), Done: true}, nil
}

// UseTool makes one call in the browser of the principal's token. It returns early if a person has to answer first.
func (a *App) UseTool(ctx context.Context, p run.Principal, name string, arguments json.RawMessage) (ToolAnswer, error) {
	if err := a.Authorise(p, run.MayTeach, ""); err != nil {
		return ToolAnswer{}, err
	}
	if !slices.ContainsFunc(sessionTools(), func(t tool.Tool) bool { return t.Name == name }) {
		return ToolAnswer{}, missing("there is no tool %s: see GET /api/tools", connector.Quote(name))
	}
	key := [4]string{p.Org, p.Project, p.Name, p.Token}
	held, _ := a.outings.sessions.Load(key)
	s, _ := held.(*session)
	switch {
	case s != nil && name != startTool && s.open():
		return s.use(ctx, name, string(arguments)), nil
	case name == closeTool:
		return ToolAnswer{Text: "No browser is open."}, nil
	case name != startTool && name != navigateTool:
		return ToolAnswer{Text: "Failed: no browser is open: begin with browser_start.", Failed: true}, nil
	}
	var args startArgs
	read := tool.New(name, "", func(_ context.Context, given startArgs) (tool.Result, error) {
		if args = given; strings.TrimSpace(args.URL) == "" {
			return tool.Result{}, errors.New("give the url at which to start")
		}
		return tool.Result{}, nil
	})
	_, err := read.Run(ctx, arguments)
	var fresh *session
	if err == nil {
		fresh, err = a.newSession(ctx, p, args, arguments)
	}
	if err != nil {
		return ToolAnswer{Text: "Failed: " + err.Error(), Failed: true}, nil
	}
	if held, replaced := a.outings.sessions.Swap(key, fresh); replaced {
		earlier, _ := held.(*session)
		earlier.o.stop(errReplaced)
		<-earlier.ended
	}
	go fresh.serve(func() { a.outings.sessions.CompareAndDelete(key, fresh) })
	return fresh.use(ctx, startTool, string(arguments)), nil
}

var (
	sessionTools = sync.OnceValue(SessionTools)
	errReplaced  = errors.New("the browser was closed")
)

func (a *App) newSession(ctx context.Context, p run.Principal, args startArgs, arguments json.RawMessage) (*session, error) {
	var written struct{ Inputs json.RawMessage } // in their own order
	if err := json.Unmarshal(arguments, &written); err != nil {
		return nil, err
	}
	inputs, err := examples(written.Inputs, Naming{})
	if err != nil {
		return nil, err
	}
	s := &session{calls: make(chan toolCall), asked: make(chan string, 1), ended: make(chan struct{})}
	s.o, err = a.newOuting(ctx, p, run.Session, args.Charter, "", func(e run.Event) {
		if e.Kind == run.Asked && len(s.asked) == 0 {
			s.asked <- e.Message
		}
	})
	if err != nil {
		return nil, err
	}
	s.o.inputs, s.o.goal = inputs, args.Goal
	s.o.j.keepBrief(brief{URL: s.o.URL, Goal: args.Goal, Examples: examplesOf(inputs)})
	return s, nil
}

// open is also true of a session that has ended with an answer which nobody has fetched.
func (s *session) open() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-s.ended:
		return s.pending != nil
	default:
		return true
	}
}

func (s *session) serve(forget func()) {
	var last func()
	taught := Steered{s.o, func() Taught {
		var err error
		if last, err = s.takeCalls(); s.taught != nil {
			return *s.taught
		}
		return Taught{Answer: s.o.answer(err)}
	}}.Wait(context.Background())
	if s.taught != nil {
		*s.taught = taught
	}
	if last != nil {
		last()
	}
	close(s.ended)
	time.AfterFunc(maxSessionIdle, forget)
}

// takeCalls returns when the session is over. The call that ended it is answered by last, once the run has been stored.
func (s *session) takeCalls() (last func(), err error) {
	o, tools := s.o, s.tools()
	for {
		var call toolCall
		select {
		case call = <-s.calls:
		case <-time.After(maxSessionIdle):
			return nil, nil
		case <-o.ctx.Done():
			if err := context.Cause(o.ctx); !errors.Is(err, errReplaced) {
				return nil, err
			}
			return nil, nil
		}
		o.note(agent.Entry{At: time.Now().UTC(), Kind: run.Called, Tool: call.name, Text: call.arguments})
		result, err := agent.Call(o.ctx, tools, call.name, call.arguments)
		o.note(agent.Entry{At: time.Now().UTC(), Kind: run.Resulted, Tool: call.name, Text: result.Text, Data: result.Data, Failed: err != nil, Image: result.Image})
		answer := ToolAnswer{RunID: o.j.run.ID, Text: agent.Admit(result, o.clean).String(), Image: result.Image, Failed: err != nil, Taught: s.taught}
		if result.Done || errors.As(err, &tool.Fatal{}) {
			return func() { call.answer <- answer }, err
		}
		seen, err := o.observe(o.ctx)
		if err != nil {
			seen.Text = "The page cannot be read: " + err.Error()
		}
		answer.Text = strings.TrimSpace(answer.Text + "\n" + agent.Admit(seen.Result, o.clean).String())
		call.answer <- answer
	}
}

func (s *session) use(ctx context.Context, name, arguments string) ToolAnswer {
	s.mu.Lock()
	defer s.mu.Unlock()
	waiting := ToolAnswer{RunID: s.o.j.run.ID, Waiting: true, Text: "The last action still waits for a person. Tell the user, and call browser_wait_for to go on."}
	over := ToolAnswer{RunID: waiting.RunID, Failed: true, Text: "Failed: the browser has been closed. Its run says what was sent."}
	var patience <-chan time.Time
	switch {
	case s.pending == nil:
		if len(s.asked) > 0 {
			<-s.asked
		}
		answer := make(chan ToolAnswer, 1)
		select {
		case s.calls <- toolCall{name, arguments, answer}:
			s.pending = answer
		case <-s.ended:
			return over
		}
	case name == closeTool:
		s.o.stop(errReplaced)
		<-s.ended
		s.pending = nil
		return ToolAnswer{RunID: waiting.RunID, Text: "Closed. Its run says what was sent."}
	case name != waitTool:
		waiting.Failed, waiting.Text = true, "Not run. "+waiting.Text
		return waiting
	default:
		patience = time.After(maxToolWait)
	}
	select {
	case answer := <-s.pending:
		s.pending = nil
		return answer
	case message := <-s.asked:
		waiting.Text = "It is " + message + "\nTell the user so, and call browser_wait_for to go on. Do not repeat the action."
	case <-s.ended:
		if len(s.pending) > 0 {
			over = <-s.pending
		}
		s.pending = nil
		return over
	case <-patience:
	case <-ctx.Done():
	}
	return waiting
}
