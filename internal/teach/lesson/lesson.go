// Package lesson reads what a person or an agent wrote down: a start URL,
// example inputs and a list of actions. [Parse] finds every mistake that can be
// found without a browser.
package lesson

import "github.com/clickwright/clickwright/internal/connector"

// A Lesson is a task to be played once.
type Lesson struct {
	// ID is empty where the lesson gave none: the registry then picks a free one.
	ID        string   `json:"id,omitempty"`
	Operation string   `json:"operation"`
	Goal      string   `json:"goal,omitempty"`
	URL       string   `json:"url"`
	Account   string   `json:"account"`
	Hosts     []string `json:"hosts"` // that of URL comes first
	Inputs    []Input  `json:"inputs,omitempty"`
	Steps     []Step   `json:"steps"`
	// Lookup goes into the connector as it stands.
	Lookup *connector.Lookup `json:"lookup,omitempty"`
}

// An Input is an example value, in the order of the file.
type Input struct {
	Name string `json:"name"`
	// Type is string, integer, number or boolean. Format is date for an ISO date.
	Type   string `json:"type"`
	Format string `json:"format,omitempty"`
	// Text is the example as it is typed.
	Text string `json:"text"`
	Line int    `json:"line,omitempty"`
}

// A Step is one action. Target, Value, Answer, Next and the targets of Fields are templates.
type Step struct {
	Line      int              `json:"line,omitempty"`
	Do        connector.Action `json:"do"`
	Target    string           `json:"target,omitempty"`
	Value     string           `json:"value,omitempty"`
	Count     int              `json:"count,omitempty"`
	Button    string           `json:"button,omitempty"`
	Name      string           `json:"name,omitempty"`
	Attribute string           `json:"attribute,omitempty"`
	Pattern   string           `json:"pattern,omitempty"`
	Fields    []Field          `json:"fields,omitempty"`
	Next      string           `json:"next,omitempty"`
	Optional  bool             `json:"optional,omitempty"`
	Safe      *bool            `json:"safe,omitempty"`
	Dialog    string           `json:"dialog,omitempty"`
	Answer    string           `json:"answer,omitempty"`
}

// A Field is one value of each match of a list, in the order of the file.
type Field struct {
	Name   string `json:"name"`
	Target string `json:"target"`
}

// Examples returns the inputs' texts by name.
func (l *Lesson) Examples() connector.Values {
	values := connector.Values{}
	for _, input := range l.Inputs {
		values[input.Name] = input.Text
	}
	return values
}
