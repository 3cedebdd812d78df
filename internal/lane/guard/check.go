package guard

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/connector/locale"
	"github.com/clickwright/clickwright/internal/lane/doc"
	"github.com/clickwright/clickwright/internal/lane/match"
	"github.com/clickwright/clickwright/internal/run"
)

// Facts are what a run knows that its requests must agree with.
type Facts struct {
	// Values are the call's inputs.
	Values connector.Values `json:"values"`
	// Controls are those that the steps filled, and Marks the attribute values of the rows that they acted in, by step id.
	Controls map[string]Control  `json:"controls,omitempty"`
	Marks    map[string][]string `json:"marks,omitempty"`
	// Form is the kind of each control of the form last acted in, by name.
	Form map[string]string `json:"form,omitempty"`
}

// A Control is one that a step filled, as it was read back.
type Control struct {
	Name string `json:"name,omitempty"`
	// Shown is its text or the label of its choice, and Value what that submits.
	Shown   string `json:"shown,omitempty"`
	Value   string `json:"value,omitempty"`
	Box     bool   `json:"box,omitempty"`
	Checked bool   `json:"checked,omitempty"`
	// Labels and Chosen are Shown and Value for each choice of a control that takes several.
	Labels []string `json:"labels,omitempty"`
	Chosen []string `json:"chosen,omitempty"`
	// Set are the hidden fields that a scripted list gave a value as its choice was made.
	Set map[string]string `json:"-"`
}

// NewFacts returns the facts of a run that has not begun.
func NewFacts(values connector.Values) Facts {
	return Facts{Values: values.WithoutContents(), Controls: map[string]Control{}, Marks: map[string][]string{}}
}

// Addressed reports whether the request has the shape's method and URL, and returns its
// pairs with those of the path first. A shape's URL may be a path on the base's origin.
func Addressed(shape *connector.Request, base string, c Content) ([]Pair, bool) {
	pattern := shape.URL
	if strings.HasPrefix(pattern, "/") {
		pattern = Segments(base)[0] + pattern
	}
	want, got := Segments(pattern), Segments(c.URL)
	if shape.Method != c.Method || len(want) != len(got) || !strings.EqualFold(want[0], got[0]) {
		return nil, false
	}
	var pairs []Pair
	for i := 1; i < len(want); i++ {
		if want[i] == "*" {
			pairs = append(pairs, Pair{In: connector.InPath, Name: strconv.Itoa(len(pairs) + 1), Value: got[i]})
		} else if want[i] != got[i] {
			return nil, false
		}
	}
	return append(pairs, c.Pairs...), true
}

// Check returns nil if the request fits its shape and carries this run's inputs, and nothing else.
func Check(shape *connector.Request, base string, c Content, facts Facts) *run.Failure {
	pairs, ok := Addressed(shape, base, c)
	if !ok {
		return run.Mismatch(run.Drift, "the request "+shape.Method+" "+shape.URL, c.Method+" "+c.URL)
	}
	if c.Encoding != shape.Encoding && c.Encoding != "" && shape.Encoding != "" {
		return run.Mismatch(run.Drift, "a body in the "+shape.Encoding+" encoding", "one in the "+c.Encoding+" encoding")
	}
	if failure := swapped(shape, facts); failure != nil {
		return failure
	}
	left := unclaimed(pairs)
	// The strict sources claim their values first, so that a loose one of the same name cannot take them.
	for _, strict := range []bool{true, false} {
		for _, field := range shape.Fields {
			if (field.From != connector.FromSite && field.From != connector.FromScript) != strict {
				continue
			}
			if failure := left.claim(field, facts); failure != nil {
				return failure
			}
		}
	}
	for _, pair := range left {
		if !harmless(pair, shape, facts) {
			return run.Mismatch(run.Drift, "only the fields that were taught", fmt.Sprintf("also %s=%s", pair.Name, Quote(pair.Value)))
		}
	}
	return nil
}

// Swapped ends what [Check] says of two controls that have changed names with each other.
const Swapped = "so either the labels or the fields have changed meaning"

// swapped returns a failure if a control has the name that another step's control was taught with. Only a person can say whether the label or the name is right.
func swapped(shape *connector.Request, facts Facts) *run.Failure {
	for _, field := range shape.Fields {
		now := facts.Controls[field.Step].Name
		if now == "" || now == field.Name || field.InOrder {
			continue
		}
		for _, other := range shape.Fields {
			if other.Name == now && other.Step != field.Step && facts.Controls[other.Step].Name == field.Name {
				return run.Mismatch(run.Drift, "the step "+field.Step+" to fill the field "+field.Name, "it fill "+now+", which was that of "+other.Step+", "+Swapped)
			}
		}
	}
	return nil
}

// CarriesInputs reports whether the request has the shape's address and its inputs, whatever else it holds.
func CarriesInputs(shape *connector.Request, base string, c Content, facts Facts) bool {
	pairs, ok := Addressed(shape, base, c)
	left := unclaimed(pairs)
	return ok && !slices.ContainsFunc(shape.Fields, func(field connector.Field) bool {
		return (field.From == connector.FromInput || field.From == connector.FromControl) && left.claim(field, facts) != nil
	})
}

// Resembles reports whether the request has the shape's address and its constants, and no field that the shape lacks.
func Resembles(shape *connector.Request, base string, c Content) bool {
	pairs, ok := Addressed(shape, base, c)
	return ok && !slices.ContainsFunc(pairs, func(pair Pair) bool {
		return pair.Value != "" && !slices.ContainsFunc(shape.Fields, func(field connector.Field) bool {
			return Family(field.Name) == Family(pair.Name) &&
				(field.From != connector.FromConstant || field.Value == pair.Value)
		})
	})
}

// MayBeWrite reports whether the request goes where one of the steps' writes does, with nothing of the other shape to tell it from that.
func MayBeWrite(steps []connector.Step, base string, other *connector.Request, c Content) bool {
	return slices.ContainsFunc(steps, func(step connector.Step) bool {
		return slices.ContainsFunc(step.Writes(), func(write *connector.Request) bool {
			_, addressed := Addressed(write, base, c)
			return addressed && !Apart(other, write, c)
		})
	})
}

// Apart reports whether the request has a constant of the other shape that the write's shape lacks. At an
// endpoint that serves both, nothing else shows that it is not the write with a value that failed its check.
func Apart(other, write *connector.Request, c Content) bool {
	return slices.ContainsFunc(other.Fields, func(field connector.Field) bool {
		return field.From == connector.FromConstant && !slices.Contains(write.Fields, field) &&
			slices.ContainsFunc(c.Pairs, func(pair Pair) bool {
				return pair.In == field.In && pair.Name == field.Name && pair.Value == field.Value
			})
	})
}

type unclaimed []Pair

// take removes the first pair of that field whose value fits.
func (u *unclaimed) take(field connector.Field, fits func(Pair) bool) bool {
	at := slices.IndexFunc(*u, func(pair Pair) bool { return pair.In == field.In && pair.Name == field.Name && fits(pair) })
	if at >= 0 {
		*u = slices.Delete(*u, at, at+1)
	}
	return at >= 0
}

func (u *unclaimed) find(field connector.Field) (Pair, bool) {
	for _, pair := range *u {
		if pair.In == field.In && pair.Name == field.Name {
			return pair, true
		}
	}
	return Pair{}, false
}

func (u *unclaimed) claim(field connector.Field, facts Facts) *run.Failure {
	control, filled := facts.Controls[field.Step]
	if _, named := u.find(connector.Field{In: field.In, Name: control.Name}); named && control.Name != "" {
		field.Name = control.Name
	}
	var (
		expected string
		fits     func(Pair) bool
	)
	switch field.From {
	case connector.FromSite:
		u.take(field, func(Pair) bool { return true })
		return nil
	case connector.FromScript:
		expected = "a computed " + field.Value
		if _, there := u.find(field); !there {
			return nil
		}
		fits = func(pair Pair) bool { return pair.Value == "" || field.Value == "null" || KindOf(pair) == field.Value }
	case connector.FromConstant:
		expected = Quote(field.Value)
		if _, there := u.find(field); !there && field.Value == "" {
			return nil
		}
		fits = func(pair Pair) bool { return pair.Value == field.Value }
	case connector.FromFile:
		return u.claimFiles(field, facts.Values)
	case connector.FromList:
		expected = "every item of " + field.Value + ", and no other line,"
		fits = func(pair Pair) bool {
			return HoldsList(field.Value, facts.Values, pair) && !overfull(field, facts.Values, pair)
		}
	case connector.FromRow:
		expected = "the id of the row that was acted in"
		fits = func(pair Pair) bool { return Marked(facts.Marks[field.Step], pair.Value) }
	case connector.FromInput:
		wanted := facts.Values.Render(field.Value)
		expected = Quote(wanted)
		// An input whose optional step or dialog did not occur may be absent, and so may a switch that is off.
		if pair, there := u.find(field); pair.Value == "" && (wanted == "" || (field.Step != "" && !filled) || (!there && wanted == "false")) {
			u.take(field, func(empty Pair) bool { return empty.Value == "" })
			return nil
		}
		fits = func(pair Pair) bool { return Holds(field.Value, facts.Values, pair) }
	case connector.FromControl:
		if !filled {
			u.take(field, func(Pair) bool { return true })
			return nil
		}
		if control.Box && !control.Checked {
			return u.claimUnticked(field, control)
		}
		if control.Labels != nil {
			return u.claimChoices(field, control)
		}
		if _, there := u.find(field); !there && !control.Box && control.Shown+control.Value == "" {
			return nil // nothing was chosen
		}
		expected = "the value of " + Quote(control.Shown)
		if control.Box {
			expected = "a tick"
		}
		// A form sends an option's value. Its label may be the value of another.
		native := !control.Box && field.Name == control.Name && facts.Form[field.Name] != "" && facts.Form[field.Name] != "text" && facts.Form[field.Name] != "search"
		fits = func(pair Pair) bool {
			set, scripted := control.Set[pair.Name]
			return (scripted && pair.Value == set) || (control.Submits(pair) && (!native || pair.Value == control.Value))
		}
	default:
		return run.Fail(run.Drift, "the field %s has the unknown source %q", field.Name, field.From)
	}
	if next, there := u.find(field); (!field.InOrder || control.Box || (there && fits(next))) && u.take(field, fits) {
		return nil
	}
	pair, there := u.find(field)
	if !there {
		return run.Mismatch(run.Drift, expected+" in the field "+field.Name, "no such field in the request")
	}
	status := run.Drift
	if field.From == connector.FromInput && pair.Value != "" {
		status = run.Refused // the page will not take this value whole
	}
	return run.Mismatch(status, expected+" in the field "+field.Name, "the page about to send "+Quote(pair.Value))
}

func (u *unclaimed) claimUnticked(field connector.Field, control Control) *run.Failure {
	ticked := control
	ticked.Checked = true
	if u.take(field, ticked.Submits) {
		return run.Mismatch(run.Drift, "no tick in the field "+field.Name, "the page about to send one")
	}
	u.take(field, control.Submits)
	return nil
}

// Submits reports whether the pair says what the control holds.
func (c Control) Submits(pair Pair) bool {
	value := strings.ToLower(pair.Value)
	switch {
	case c.Labels != nil:
		return slices.ContainsFunc(c.choices(), func(choice Control) bool { return choice.Submits(pair) })
	case !c.Box:
		return pair.Value == c.Value || match.Same(c.Shown, pair.Value)
	case !c.Checked:
		return slices.Contains([]string{"", "false", "0", "off", "no"}, value)
	case pair.Name == c.Name && c.Value != "on":
		return pair.Value == c.Value // one of a group, whose other boxes have other values
	}
	return pair.Value == c.Value || slices.Contains([]string{"true", "1", "on", "yes"}, value)
}

// KindOf returns the kind of a computed value.
func KindOf(pair Pair) string {
	if pair.Kind == "" {
		return "text"
	}
	return pair.Kind
}

// Marked reports whether one of a row's attribute values has value in it, whole.
func Marked(marks []string, value string) bool {
	return slices.ContainsFunc(marks, func(mark string) bool { return match.Whole(mark, value) >= 0 })
}

var markupEscapes = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`, "&#39;", "'", "&#039;", "'", "&nbsp;", " ", "<br>", "\n")

// Unescaped undoes what a rich-text editor does to text. Other character references stay: a
// form in an old charset writes one for a letter that it cannot send.
func Unescaped(text string) string { return markupEscapes.Replace(text) }

// Holds reports whether the pair says what the template does with these values.
func Holds(template string, values connector.Values, pair Pair) bool {
	wanted := values.Render(template)
	// 1500 may be laid out as 1.500, which is not the 1.5 that a page may make of it.
	if name, layout := connector.Sole(template); layout != "" && !locale.IsDate(layout) && !match.Same(values[name], wanted) {
		return wanted == pair.Value || values.Says(template, pair.Value)
	}
	if match.Same(wanted, pair.Value) || match.Same(Unescaped(wanted), Unescaped(pair.Value)) || values.Says(template, pair.Value) {
		return true
	}
	names := connector.Placeholders(template)
	if json.Valid([]byte(pair.Value)) && sameJSON(values.RenderWith(template, jsonText), pair.Value) {
		return true
	}
	if len(names) != 1 || connector.Layouts(template) != nil {
		return false
	}
	before, after, _ := strings.Cut(template, connector.Placeholder(names[0]))
	inner, starts := strings.CutPrefix(pair.Value, values.Render(before))
	inner, ends := strings.CutSuffix(inner, values.Render(after))
	return starts && ends && match.Same(values[names[0]], inner)
}

func jsonText(_, value string) string {
	quoted := doc.Quote(value)
	return quoted[1 : len(quoted)-1]
}

// sameJSON is for a field that holds a JSON document.
func sameJSON(a, b string) bool {
	want, err := jsonPairs([]byte(a))
	got, _ := jsonPairs([]byte(b))
	return err == nil && len(want) > 0 && slices.Equal(want, got)
}

var (
	digits = regexp.MustCompile(`\d+`)
	token  = regexp.MustCompile(`^[\w+/=.:%|-]{16,}$`)
)

var wording = regexp.MustCompile(`^[\pL][\pL _.:/-]*$`)

// LooksWorded reports whether a value looks like a word of the site's programmers, and not like data.
func LooksWorded(value string) bool {
	return len([]rune(value)) <= 40 && wording.MatchString(value) && !LooksIssued(value)
}

// LooksIssued reports whether a value looks like a token.
func LooksIssued(value string) bool {
	return token.MatchString(value) && (digits.MatchString(value) || len(value) >= 32)
}

// harmless reports whether a field that was never taught can go: an empty one,
// a hidden token, or one more of a kind that the site issues or the page computes.
func harmless(pair Pair, shape *connector.Request, facts Facts) bool {
	if pair.Value == "" || (facts.Form[pair.Name] == "hidden" && LooksIssued(pair.Value)) {
		return true
	}
	family := Family(pair.Name)
	var loose bool
	for _, field := range shape.Fields {
		if field.In != pair.In || Family(field.Name) != family {
			continue
		}
		if field.From == connector.FromSite || field.From == connector.FromScript {
			loose = true
		} else if field.Name == pair.Name || field.From == connector.FromFile {
			return false // a second value beside the checked one, which the site might read instead
		}
	}
	return loose
}

// Quote quotes the start of a text for a message.
func Quote(text string) string {
	if letters := []rune(text); len(letters) > 120 {
		text = string(letters[:120]) + "…"
	}
	return strconv.Quote(text)
}
