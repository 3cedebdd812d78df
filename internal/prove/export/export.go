// Package export writes a connector as Playwright code: a test in TypeScript, or a script in JavaScript or Python.
//
// [Export] is pure. It translates the connector once, into the statements of code.go, and each form only spells
// those, so the forms cannot disagree. The helpers that the statements call are in runtime/, and a file gets those
// that it uses. What cannot be translated faithfully is refused with the reason.
package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/teach/record"
)

// A Form is a kind of file.
type Form string

// The forms.
const (
	Test       Form = "playwright-test"
	JavaScript Form = "playwright-js"
	Python     Form = "playwright-python"
)

// Forms are the names of all of them.
var Forms = []string{string(Test), string(JavaScript), string(Python)}

// Options are what is known beside the connector.
type Options struct {
	// Inputs are the values at the top of a test. Examples says that they are the lesson's own.
	Inputs   connector.Values
	Examples bool
	// Recording, if there is one, tells what kind of control each step met, and what the examples found. Nothing of it is printed.
	Recording *record.Recording
	// Origin says what the file is made from, where that is no version of a connector: "the run run_1".
	Origin string
}

// A File is an export.
type File struct {
	Name    string   `json:"name" doc:"What to save it as."`
	Form    Form     `json:"form" enum:"playwright-test,playwright-js,playwright-python"`
	Code    string   `json:"code"`
	Writes  bool     `json:"writes" doc:"Each run of it changes the site's data."`
	Secrets []string `json:"secrets,omitempty" doc:"The variables of the environment that it needs."`
	Notes   []string `json:"notes,omitempty" doc:"What is left to do before it can run."`
}

// Export returns the connector in that form. Its error is a [*run.Failure].
func Export(c *connector.Connector, form Form, o Options) (File, error) {
	if !slices.Contains(Forms, string(form)) {
		return File{}, run.Fail(run.Invalid, "there is no form %s%s: use one of %s", connector.Quote(string(form)), connector.Suggest(string(form), Forms), strings.Join(Forms, ", "))
	}
	if err := c.Validate(); err != nil {
		return File{}, run.Fail(run.Invalid, "it cannot be exported, as it is no whole connector: %v", err)
	}
	p, err := translate(c, o)
	if err != nil {
		return File{}, err
	}
	file := File{Form: form, Writes: c.Writes()}
	for _, name := range p.secrets {
		file.Secrets = append(file.Secrets, secretVariable(name))
	}
	if p.savedSignIn {
		file.Notes = append(file.Notes, fmt.Sprintf("It has no steps that sign in. Put a sign-in in the folder where it runs: clickwright account export-state %s %s", c.Account, stateFile))
	}
	switch form {
	case Test:
		file.Name = c.ID + ".spec.ts"
		p.writeTest(&file)
	case JavaScript:
		file.Name = c.ID + ".mjs"
		p.writeJavaScript(&file)
	case Python:
		// A script that is named for a module of Python's would be imported in its place.
		file.Name = strings.ReplaceAll(c.ID, "-", "_") + "_script.py"
		p.writePython(&file)
	}
	return file, nil
}
