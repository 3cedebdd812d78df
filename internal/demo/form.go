package demo

import (
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// The kinds of field. Templates choose a control by these names.
const (
	kindText     = "text"
	kindTextarea = "textarea"
	kindSelect   = "select"
	kindCheckbox = "checkbox"
	kindDate     = "date"
	kindMoney    = "money"
	kindCount    = "count"
)

const checked = "on"

// An option's value differs from its label, as on most real sites, so that a
// client without a browser has to look it up.
type option struct{ Value, Label string }

// A field describes one control. Label is the classic wording.
type field struct {
	Name, Label, Kind, Hint string
	Required                bool
	Max                     int // characters for text, the largest value for a number
	Options                 []option
}

// A control is a field as one page shows it.
type control struct {
	field
	ID, Value, Error string
}

// A form is the controls of one page, in order.
type form []control

// fill checks nothing, so it serves for an empty form too.
func (d *design) fill(fields []field, values url.Values) form {
	f := make(form, len(fields))
	for i, spec := range fields {
		spec.Label = d.word(spec.Label)
		// Browsers post a newline as CRLF but count it as one character.
		value := strings.TrimSpace(strings.ReplaceAll(values.Get(spec.Name), "\r\n", "\n"))
		f[i] = control{field: spec, ID: d.idPrefix + spec.Name, Value: value}
	}
	return f
}

// validate marks each bad control, and reports whether there was none.
func (f form) validate() bool {
	for i := range f {
		f[i].Error = f[i].problem()
	}
	return len(f.Errors()) == 0
}

// Errors returns the controls that validation refused.
func (f form) Errors() form {
	var bad form
	for _, c := range f {
		if c.Error != "" {
			bad = append(bad, c)
		}
	}
	return bad
}

// Get returns the control with that name.
func (f form) Get(name string) control {
	for _, c := range f {
		if c.Name == name {
			return c
		}
	}
	return control{}
}

var moneyPattern = regexp.MustCompile(`^(\d+(\.\d{1,2})?|\.\d{1,2})$`)

func (c control) problem() string {
	if c.Value == "" {
		if c.Required {
			return c.Label + " is required."
		}
		return ""
	}
	if rule := c.brokenRule(); rule != "" {
		return c.Label + " must be " + rule + "."
	}
	return ""
}

func (c control) brokenRule() string {
	switch c.Kind {
	case kindSelect:
		if c.choice() == "" {
			return "one of the listed options"
		}
	case kindCheckbox:
		if c.Value != checked {
			return "ticked or left empty"
		}
	case kindDate:
		if _, err := time.Parse(time.DateOnly, c.Value); err != nil {
			return "a real date, such as 2027-03-31"
		}
	case kindMoney:
		if n := c.number(); !moneyPattern.MatchString(c.Value) || n <= 0 || n > float64(c.Max) {
			return fmt.Sprintf("from $0.01 to %s, with at most two decimals", money(float64(c.Max)))
		}
	case kindCount:
		if n, err := strconv.Atoi(c.Value); err != nil || n < 1 || n > c.Max {
			return fmt.Sprintf("a whole number from 1 to %d", c.Max)
		}
	default:
		if !utf8.ValidString(c.Value) {
			return "valid UTF-8 text"
		}
		if utf8.RuneCountInString(c.Value) > c.Max {
			return fmt.Sprintf("at most %d characters long", c.Max)
		}
	}
	return ""
}

// choice returns the label of the chosen option, or nothing.
func (c control) choice() string {
	for _, o := range c.Options {
		if o.Value == c.Value {
			return o.Label
		}
	}
	return ""
}

// number returns zero for text that is no number.
func (c control) number() float64 {
	n, err := strconv.ParseFloat(c.Value, 64)
	if err != nil {
		return 0
	}
	return n
}
