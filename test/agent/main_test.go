// Package agent runs the agent in a real browser, with a model that follows a script, on small
// sites that the tests serve. What a site stored is the truth, and so is what the model was sent.
package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/clickwright/clickwright/internal/agent/model"
	"github.com/clickwright/clickwright/internal/agent/model/modeltest"
	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/prove/runner"
	"github.com/clickwright/clickwright/internal/run"
)

var (
	shared    *app.App
	sharedDir string
	serial    atomic.Int64
	// scripts has each world's model, by the name that its requests ask for.
	scripts sync.Map
)

func TestMain(m *testing.M) {
	if os.Getenv(runner.ModulesVariable) == "" { // scripts/test installs it there
		_ = os.Setenv(runner.ModulesVariable, "../../web/console/node_modules")
	}
	sharedDir = must(os.MkdirTemp("", "agent-"))
	shared = open(sharedDir)
	code := m.Run()
	_, _ = shared.Close(), os.RemoveAll(sharedDir)
	os.Exit(code)
}

func open(dir string) *app.App {
	a := must(app.Open(context.Background(), dir, slog.New(slog.DiscardHandler)))
	a.UseModels(func(_ model.Job, name string) (model.Model, error) {
		script, _ := scripts.Load(name)
		return script.(*modeltest.Script), nil
	})
	return a
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A world is one test's site, member and model. Its connector and its account have its name.
type world struct {
	*testing.T
	*site
	app       *app.App
	dir, name string
	p         run.Principal
	script    *modeltest.Script
	settings  app.AgentSettings
	// answers are what the person says, in order, and asked what they were asked. onAsk takes their place.
	answers []string
	asked   []run.Question
	onAsk   func(run.Question)
	// planted are the texts that must reach neither the model nor the record.
	planted []string
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	name := fmt.Sprint("world-", serial.Add(1))
	w := &world{
		T: t, site: newSite(t), app: shared, dir: sharedDir, name: name, script: modeltest.New(), settings: app.AgentSettings{Model: name},
		p: run.Principal{Scope: run.DefaultScope, Name: name, Role: run.Administrator},
	}
	scripts.Store(name, w.script)
	return w
}

// account stores one for the site, with those secrets beside the user's name and password.
func (w *world) account(more map[string]string) {
	secrets := map[string]string{"username": username, "password": password}
	for name, value := range more {
		secrets[name] = value
	}
	for _, value := range secrets {
		w.planted = append(w.planted, value)
	}
	must(w.app.PutAccount(w.Context(), w.p, w.name, app.AccountSettings{Hosts: []string{w.host()}, Secrets: secrets}))
}

// watch is the person.
func (w *world) watch(e run.Event) {
	if e.Kind != run.Asked {
		return
	}
	questions := must(w.app.Questions(w.Context(), w.p))
	q := questions[slices.IndexFunc(questions, func(q run.Question) bool { return q.RunID == e.RunID })]
	if w.asked = append(w.asked, q); w.onAsk != nil {
		w.onAsk(q)
		return
	}
	answer := "deny"
	if len(w.answers) > 0 {
		answer, w.answers = w.answers[0], w.answers[1:]
	} else {
		w.Errorf("nobody expected the question %q about %+v", q.Text, q.Request)
	}
	must(w.app.AnswerQuestion(w.Context(), w.p, q.ID, answer))
}

// play lets the run take those turns, all of which it must need, and then looks for what was planted.
func (w *world) play(begun app.Steered, err error, turns []modeltest.Turn) app.Taught {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
	w.script.Add(turns...)
	taught := begun.Wait(w.Context())
	if left := w.script.Left(); left > 0 || len(w.answers) > 0 {
		w.Errorf("%d turns and the answers %q were not asked for. It answered %s (%s), and the model was last told:\n%s", left, w.answers, taught.Status, taught.Message, w.told(-1))
	}
	w.search(taught.Answer)
	return taught
}

const allowed, unallowed = true, false

func (w *world) explore(path, inputs string, allow bool, turns ...modeltest.Turn) app.Taught {
	w.Helper()
	begun, err := w.app.Explore(w.Context(), w.p, app.ExploreRequest{
		Charter: app.Charter{URL: w.url + path, AllowWrite: allow}, Goal: "Do it.", Inputs: json.RawMessage(inputs), Naming: app.Naming{ID: w.name}, AgentSettings: w.settings,
	}, w.watch)
	return w.play(begun, err, turns)
}

func (w *world) task(path string, allow bool, turns ...modeltest.Turn) run.Answer {
	w.Helper()
	begun, err := w.app.StartTask(w.Context(), w.p, w.request(path, allow), w.watch)
	return w.play(begun, err, turns).Answer
}

func (w *world) request(path string, allow bool) app.TaskRequest {
	return app.TaskRequest{Task: "Do it.", Charter: app.Charter{URL: w.url + path, AllowWrite: allow}, AgentSettings: w.settings}
}

func (w *world) follow(earlier run.Answer, allow bool, turns ...modeltest.Turn) run.Answer {
	w.Helper()
	begun, err := w.app.ContinueTask(w.Context(), w.p, earlier.Report.Task, app.TaskMessage{Message: "And one more thing.", AllowWrite: allow}, w.watch)
	return w.play(begun, err, turns).Answer
}

func (w *world) call(inputs args) run.Answer {
	return must(w.app.Call(w.Context(), w.p, app.CallRequest{Connector: w.name, Inputs: inputs}))
}

// ends requires that status, and that the site has stored exactly those writes since it was last asked.
func (w *world) ends(got run.Answer, status run.Status, stored ...string) {
	w.Helper()
	wrote := map[bool]run.Wrote{true: run.Yes, false: run.No}[len(stored) > 0]
	if status == run.Unknown {
		wrote = run.Maybe
	}
	if has := w.drain(); got.Status != status || got.Wrote != wrote || !slices.Equal(has, stored) {
		w.Fatalf("it answered %s, wrote %s (%s), and the site stored %q; want %s, %s and %q. The model was last told:\n%s",
			got.Status, got.Wrote, got.Message, has, status, wrote, stored, w.told(-1))
	}
}

// told returns the news in the model's request at that index, which counts from the end if it is negative.
func (w *world) told(index int) string {
	requests := w.script.Requests()
	if index < 0 {
		index += len(requests)
	}
	if index < 0 || index >= len(requests) {
		return ""
	}
	return modeltest.Last(requests[index])
}

func (w *world) has(text any, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(text), part) {
			w.Errorf("%q is missing from:\n%v", part, text)
		}
	}
}

func (w *world) lacks(text any, part string) {
	w.Helper()
	if whole := fmt.Sprint(text); strings.Contains(whole, part) {
		at := strings.Index(whole, part)
		w.Errorf("%q should not be in: …%s…", part, whole[max(0, at-200):min(len(whole), at+200)])
	}
}

// hearing is the turn, once the model has just been told those things.
func (w *world) hearing(next modeltest.Turn, parts ...string) modeltest.Turn {
	return func(r model.Request) model.Reply {
		w.Helper()
		w.has(modeltest.Last(r), parts...)
		return next(r)
	}
}

type args = modeltest.Args

// An act is a call in which a text that begins with @ stands for the ref of the line that has the rest of it.
type act struct {
	tool string
	args args
}

func turn(acts ...act) modeltest.Turn {
	return func(r model.Request) (reply model.Reply) {
		for _, a := range acts {
			reply.Calls = append(reply.Calls, modeltest.Call(a.tool, resolve(r, a.args)))
		}
		return reply
	}
}

func resolve(r model.Request, value any) any {
	switch value := value.(type) {
	case string:
		if line, isRef := strings.CutPrefix(value, "@"); isRef {
			return modeltest.Ref(r, line)
		}
	case args:
		resolved := args{}
		for name, member := range value {
			resolved[name] = resolve(r, member)
		}
		return resolved
	case []args:
		var resolved []any
		for _, item := range value {
			resolved = append(resolved, resolve(r, item))
		}
		return resolved
	}
	return value
}

func goTo(url string) act   { return act{"browser_navigate", args{"url": url}} }
func click(line string) act { return act{"browser_click", args{"target": "@" + line}} }
func press(name string) act { return click(`button "` + name + `"`) }
func link(name string) act  { return click(`link "` + name + `"`) }
func key(name string) act   { return act{"browser_press_key", args{"key": name}} }

// fill takes the names of controls, each followed by its value.
func fill(pairs ...string) act {
	var fields []args
	for pair := range slices.Chunk(pairs, 2) {
		fields = append(fields, args{"target": `@box "` + pair[0] + `"`, "value": pair[1]})
	}
	return act{"browser_fill_form", args{"fields": fields}}
}

// done ends a task.
func done(answer string, confirmation ...string) act {
	return act{"finish", args{"done": true, "answer": answer, "confirmation": cmp.Or(confirmation...)}}
}

var (
	signIn = turn(fill("User", "{{username}}", "Password", "{{password}}"), press("Sign in"))
	giveUp = turn(act{"finish", args{"done": false, "answer": "It cannot be done."}})
)

// after is the turn, once something has happened while the model thinks.
func after(meanwhile func(), next modeltest.Turn) modeltest.Turn {
	return func(r model.Request) model.Reply {
		meanwhile()
		return next(r)
	}
}
