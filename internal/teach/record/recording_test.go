package record

import (
	"testing"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/teach/lesson"
)

// Every request of the sign-in is let through unchecked, so it must never reach into the task.
func TestSignInLength(t *testing.T) {
	secret := func(name string) Step {
		return Step{Step: lesson.Step{Do: connector.Type, Value: connector.Placeholder(name)}, Secrets: []string{name}}
	}
	var (
		user, password, code = secret("username"), secret("password"), secret("totp")
		input                = Step{Step: lesson.Step{Do: connector.Type, Value: "{{title}}"}}
		example              = Step{Step: lesson.Step{Do: connector.Type, Value: "Spring audit"}}
		link                 = Step{Step: lesson.Step{Do: connector.Click}, Navigated: true}
		send                 = Step{Step: lesson.Step{Do: connector.Click}, Exchanges: []*Exchange{{Content: guard.Content{Method: "POST"}}}}
	)
	for _, tc := range []struct {
		name  string
		steps []Step
		want  int
	}{
		{"none", []Step{input, send}, 0},
		{"one form", []Step{link, user, password, send, link, input, send}, 4},
		{"three forms", []Step{user, send, password, send, code, send, send}, 6},
		{"a user name alone", []Step{user, send}, 0},
		{"a password that confirms the task", []Step{user, password, send, input, password, send}, 3},
		{"the same with no placeholder", []Step{user, password, send, example, password, send}, 3},
		{"the same after a write", []Step{user, password, send, send, password, send}, 3},
	} {
		r := Recording{Lesson: lesson.Lesson{Inputs: []lesson.Input{{Name: "title", Type: "string", Text: "Spring audit"}}}, Steps: tc.steps}
		if got := r.SignInLength(); got != tc.want {
			t.Errorf("%s: %d steps sign in; want %d", tc.name, got, tc.want)
		}
	}
}
