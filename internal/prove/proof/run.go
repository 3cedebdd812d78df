package proof

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/clickwright/clickwright/internal/prove/receipt"
	"github.com/clickwright/clickwright/internal/run"
)

// RunFacts are all that could be shown of a run, as any reader sees it.
type RunFacts struct {
	receipt.Statement
	// Receipt is the SHA-256 of the run's receipt.
	Receipt         string
	Message         string
	Inputs, Outputs map[string]any
	Withheld        []string
	Steps           []RunStep
	Code            string
	Pictures        []Picture
}

// A RunStep is a step of a run, or one test of its file.
type RunStep struct {
	Text    string
	Outcome Value
}

// Run returns the snapshot of a run, with those of its optional parts.
func Run(f RunFacts, parts []string) Snapshot {
	show, s := chosen(parts), Snapshot{Kind: OfRun, Title: titleOf(f.Statement)}
	s.Verdict, s.Meaning = verdictOf(f.Statement)
	s.add(Section{Title: "Message", Text: show.only(Details, f.Message)})
	s.add(aboutRun(f.Statement, show))
	if show.has(Inputs) {
		inputs := valuesOf("Inputs", f.Inputs)
		inputs.fact("Not shown", strings.Join(f.Withheld, ", "), "")
		s.add(inputs)
	}
	if show.has(Outputs) {
		s.add(valuesOf("Outputs", f.Outputs))
	}
	if show.has(Steps) {
		steps, table := Section{Title: "Steps"}, Table{Columns: []string{"#", "Step", "Result"}}
		if f.Test != nil {
			steps.Title, table.Columns[1] = "Tests", "Test"
		}
		for i, step := range f.Steps {
			table.Rows = append(table.Rows, []Value{plain(strconv.Itoa(i + 1)), plain(step.Text), step.Outcome})
		}
		steps.table(table)
		s.add(steps)
	}
	s.add(Section{Title: "Test code", Code: show.only(TestCode, f.Code)})
	if show.has(Pictures) {
		s.add(Section{Title: "Screenshots", Pictures: f.Pictures})
	}
	s.add(digestsOf(f, show))
	return s
}

func titleOf(s receipt.Statement) string {
	switch {
	case s.Kind == run.Test:
		return "A run of a Playwright test"
	case s.Connector == nil:
		return "A run of an agent or a script"
	case s.Kind == run.Teach || s.Kind.Steered():
		return "The teaching of " + s.Connector.ID
	}
	return fmt.Sprintf("A %s of %s", s.Kind, s.Connector.ID)
}

// verdictOf calls good only what a site confirmed or a test showed.
func verdictOf(s receipt.Statement) (verdict Value, meaning string) {
	switch ok := s.Status == run.OK; {
	case s.Status == run.Unknown:
		return Value{"Unknown", Wary}, "A write left for the site, and its result was not known when this was shared."
	case s.Kind == run.Test && ok && s.Test != nil && s.Test.Passed:
		return Value{"Passed", Good}, "The Playwright runner ran the test, and it passed."
	case s.Kind == run.Test:
		return Value{"Not passed", Bad}, "The test failed, or did not run to its end."
	case ok && s.Settled != nil && s.Settled.Lookup != "":
		return Value{"Done, as found afterwards", Good}, "The site's confirmation was not seen. A lookup then found the record on the site."
	case ok && s.Settled != nil:
		return Value{"Done, on a person's word", Wary}, "The site's confirmation was not seen. A person then said that the write had landed."
	case ok && s.Kind.Steered():
		return Value{"Finished", Neutral}, "An agent or a script chose the steps, and came to its end."
	case ok && s.Wrote == run.Yes:
		return Value{"Done", Good}, "The write was sent, and the site confirmed it."
	case ok:
		return Value{"Done", Good}, "It came to its end, and wrote nothing."
	case s.Status == run.Rehearsed:
		return Value{"Rehearsed", Neutral}, "It went as far as the write, which was not sent."
	case s.Settled != nil:
		return Value{"Not done", Bad}, "A write left for the site, and was afterwards found not to have landed."
	}
	return Value{"Not done", Bad}, s.Status.Outcome().Meaning
}

var uses = map[string]string{receipt.Made: ", which this run made", receipt.Tried: ", with changes that this run tried"}

func aboutRun(s receipt.Statement, show chosen) Section {
	about := Section{Title: "The run"}
	if c := s.Connector; c != nil {
		about.fact("Connector", strings.TrimSpace(c.ID+" "+c.Version)+uses[c.Use], "")
	}
	if s.Test != nil {
		about.fact("Application", show.only(Site, s.Test.URL), "")
	}
	about.fact("Account", show.only(Site, s.Account), "")
	about.fact("Started", When(s.Started)+show.by(s.Caller), "")
	if d := s.Approval; d != nil {
		about.fact("Held, and "+d.Verdict, When(d.At)+show.by(d.By), "")
	}
	for _, w := range s.Writes {
		text := When(w.At)
		if w.Host != "" {
			text += show.only(Site, ": "+w.Method+" to "+w.Host)
		}
		about.fact("Write released", text, "")
	}
	about.fact("Ended", When(s.Ended), "")
	if d := s.Settled; d != nil {
		about.fact("Settled as "+d.Verdict, When(d.At)+show.by(d.By), "")
	}
	about.fact("Status", string(s.Status), "")
	about.fact("Changed the site", string(s.Wrote), "")
	return about
}

func digestsOf(f RunFacts, show chosen) Section {
	digests := Section{Title: "What ties this to the run"}
	digests.fact("Run", f.RunID, Code)
	digests.fact("Receipt, SHA-256", f.Receipt, Code)
	if f.Connector != nil {
		digests.fact("Connector, SHA-256", f.Connector.SHA256, Code)
	}
	if f.Test != nil {
		digests.fact("Test code, SHA-256", f.Test.SHA256, Code)
	}
	if show.has(Files) {
		files := Table{Columns: []string{"Artifact", "Bytes", "SHA-256"}}
		for _, file := range f.Artifacts {
			files.Rows = append(files.Rows, []Value{plain(file.Name), plain(strconv.Itoa(file.Size)), {cmp.Or(file.SHA256, "lost"), Code}})
		}
		digests.table(files)
	}
	return digests
}

// valuesOf shows a list of objects as a table, and anything else as a fact.
func valuesOf(title string, values map[string]any) Section {
	section := Section{Title: title}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if table, ok := tableOf(name, values[name]); ok {
			section.table(table)
		} else {
			section.fact(name, cmp.Or(spell(values[name]), "(empty)"), "")
		}
	}
	return section
}

func tableOf(name string, value any) (Table, bool) {
	items, _ := value.([]any)
	table, columns := Table{Caption: name}, map[string]any{}
	for _, item := range items {
		object, ok := item.(map[string]any)
		if !ok {
			return table, false
		}
		maps.Copy(columns, object)
	}
	table.Columns = slices.Sorted(maps.Keys(columns))
	for _, item := range items {
		object, _ := item.(map[string]any)
		row := make([]Value, len(table.Columns))
		for i, column := range table.Columns {
			row[i] = plain(spell(object[column]))
		}
		table.Rows = append(table.Rows, row)
	}
	return table, len(columns) > 0
}

func spell(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case map[string]any:
		if value["sha256"] != nil && value["url"] != nil { // a download, whose address takes a token
			return fmt.Sprintf("%v (%v bytes, SHA-256 %v)", value["name"], value["size"], value["sha256"])
		}
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it came from JSON
	return strings.TrimSpace(text.String())
}
