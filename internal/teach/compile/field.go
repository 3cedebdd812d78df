package compile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/lane/match"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/teach/lesson"
)

// A sighting is the value of one field in one instance.
type sighting struct {
	guard.Pair
	facts guard.Facts
}

// sightings returns the k-th pair of instance j, and then the same field in each other instance that has it.
func (s shaper) sightings(j, k int) []sighting {
	pair := s.all[j].pairs[k]
	same := func(other guard.Pair) bool { return other.In == pair.In && other.Name == pair.Name }
	occurrence := len(filter(s.all[j].pairs[:k], same))
	seen := []sighting{{pair, s.all[j].facts}}
	for other, in := range s.all {
		if twins := filter(in.pairs, same); other != j && occurrence < len(twins) {
			seen = append(seen, sighting{twins[occurrence], in.facts})
		}
	}
	return seen
}

func every(seen []sighting, holds func(sighting) bool) bool {
	return !slices.ContainsFunc(seen, func(s sighting) bool { return !holds(s) })
}

// field finds the source of one value. It binds by the field, and never because an example turns up in it.
func (s shaper) field(j, k int) (connector.Field, error) {
	seen := s.sightings(j, k)
	pair := seen[0].Pair
	field := connector.Field{Name: pair.Name, In: pair.In}
	varies := !every(seen, func(other sighting) bool { return other.Value == pair.Value })
	if s.private(pair.Value) && !s.rec.CarriesInput(guard.Content{Pairs: []guard.Pair{pair}}) {
		field.From = connector.FromSite
		return field, nil
	}
	if field.Value = s.file(seen); field.Value != "" {
		field.From = connector.FromFile
		return field, nil
	}
	var (
		named bool
		cut   error
	)
	for i, step := range s.steps[:s.step+1] {
		control, filled := seen[0].facts.Controls[step.ID]
		if !filled || control.Name != pair.Name || pair.In == connector.InPath {
			continue
		}
		named = named || !control.Box
		switch {
		case step.Do == connector.Type && (match.Same(control.Shown, pair.Value) || seen[0].facts.Values.Says(step.Value, pair.Value)):
			field.From, field.Value, field.Step = connector.FromInput, step.Value, step.ID
			return field, nil
		case step.Do != connector.Type && control.Submits(pair) && (control.Checked || !control.Box):
			field.From, field.Step = connector.FromControl, step.ID
			return field, nil
		case step.Do == connector.Type && j == 0 && pair.Value != "" && strings.HasPrefix(control.Shown, pair.Value) && i < s.step:
			cut = run.Fail(run.Invalid, "the page cut %s short to %s as it sent the field %s", guard.Quote(control.Shown), guard.Quote(pair.Value), pair.Name)
		}
	}
	if cut != nil || s.traced(&field, seen, varies) {
		return field, cut
	}
	s.untraced(&field, seen, varies, named)
	return field, nil
}

// file returns the template of the upload whose file the value is, or nothing.
func (s shaper) file(seen []sighting) string {
	for _, step := range s.steps[:s.step+1] {
		if step.Do == connector.Upload && slices.ContainsFunc(seen[0].facts.Values.FileNames(step.Value), func(input string) bool {
			return guard.HoldsFile(input, seen[0].facts.Values, seen[0].Pair)
		}) {
			return step.Value
		}
	}
	return ""
}

// list returns the template of a list whose items are all in the value, or nothing.
func (s shaper) list(seen []sighting) string {
	for _, input := range s.rec.Lesson.Inputs {
		template := connector.Placeholder(input.Name)
		whole := func(other sighting) bool { return guard.HoldsList(template, other.facts.Values, other.Pair) }
		several := func(other sighting) bool { items, _ := other.facts.Values.Items(template); return len(items) > 1 }
		if input.Type == "array" && every(seen, whole) && slices.ContainsFunc(seen, several) {
			return template
		}
	}
	return ""
}

// tally returns the mark whose count follows the list's length, by which the guard knows a line too many, or nil.
func tally(template string, seen []sighting) *connector.Tally {
	length := func(of sighting) int { items, _ := of.facts.Values.Items(template); return len(items) }
	longer := slices.IndexFunc(seen, func(other sighting) bool { return length(other) > length(seen[0]) })
	if longer < 0 {
		return nil
	}
	for _, mark := range strings.Split("{[\n;|\t,", "") {
		count := func(of sighting) int { return guard.Tallied(mark, of.facts.Values, of.Pair) }
		perItem := (count(seen[longer]) - count(seen[0])) / (length(seen[longer]) - length(seen[0]))
		fixed := count(seen[0]) - perItem*length(seen[0])
		if perItem > 0 && every(seen, func(other sighting) bool { return count(other) == fixed+perItem*length(other) }) {
			return &connector.Tally{Mark: mark, PerItem: perItem, Fixed: fixed}
		}
	}
	return nil
}

// traced looks for the input, the choice or the row that the value follows from one instance to the next.
func (s shaper) traced(field *connector.Field, seen []sighting, varies bool) bool {
	own := seen[0]
	if field.Value = s.list(seen); field.Value != "" {
		field.From, field.Tally = connector.FromList, tally(field.Value, seen)
		return true
	}
	for _, step := range s.steps[:s.step+1] {
		several := func(other sighting) bool {
			control := other.facts.Controls[step.ID]
			return control.Labels != nil && control.Submits(other.Pair)
		}
		// Without a rehearsal, a 1 or a 2 could be any field's.
		if every(seen, several) && (varies || len(seen) < len(s.all) || len(own.Value) > 3 || guard.Family(own.Name) != own.Name) {
			field.From, field.Step = connector.FromControl, step.ID
			return true
		}
	}
	if template := s.template(seen, varies); template != "" {
		field.From, field.Value = connector.FromInput, template
		// An input that only an optional step or a dialog gives may be absent.
		for _, step := range s.steps[:s.step+1] {
			if (step.Optional && step.Value == template) || step.Answer == template {
				field.Step = step.ID
			}
		}
		return true
	}
	for _, step := range slices.Backward(s.steps[:s.step+1]) {
		control, filled := own.facts.Controls[step.ID]
		chosen := filled && step.Do != connector.Type && (varies || (len(seen) == 1 && !control.Box && len(own.Value) > 3)) &&
			!s.choiceByChance(own, control) && every(seen, func(other sighting) bool { return other.facts.Controls[step.ID].Submits(other.Pair) })
		inRow := func(t *connector.Target, id string) bool {
			return t != nil && len(match.Bound(*t)) > 0 && own.facts.Form[own.Name] != "submit" && s.followsRow(seen, id) && !s.rowByChance(seen, varies, id)
		}
		switch end := step.ID + connector.DropEnd; {
		case chosen:
			field.From, field.Step = connector.FromControl, step.ID
		case inRow(step.Target, step.ID):
			field.From, field.Step = connector.FromRow, step.ID
		case inRow(step.To, end):
			field.From, field.Step = connector.FromRow, end
		}
		if field.Step != "" {
			return true
		}
	}
	return false
}

// followsRow reports whether the value is in the step's row each time, and is another for another record.
func (s shaper) followsRow(seen []sighting, step string) bool {
	value := seen[0].Value
	varies := !every(seen, func(other sighting) bool { return other.Value == value })
	return (varies || (!s.otherRecord && idLike(value) && !guard.LooksIssued(value))) &&
		every(seen, func(other sighting) bool { return guard.Marked(other.facts.Marks[step], other.Value) })
}

// template returns the value as a template of inputs, or nothing.
func (s shaper) template(seen []sighting, varies bool) string {
	own := seen[0]
	var inputs []lesson.Input
	for _, input := range s.inputs {
		in := func(other sighting) string { return other.facts.Values.Render(connector.Placeholder(input.Name)) }
		input.Text = in(own)
		moved := !every(seen, func(other sighting) bool { return in(other) == input.Text })
		// With no rehearsal to tell, a hidden field that equals an example is taken for chance, unless the input can have led to it.
		likely := (distinctive(input) || (!s.read && own.In != connector.InPath)) && (own.facts.Form[own.Name] == "" || s.picksRecord || s.prepared)
		if input.Text != "" && ((moved && varies) || (!moved && !varies && likely)) {
			inputs = append(inputs, input)
		}
	}
	fits := func(template string) bool {
		return every(seen, func(other sighting) bool { return guard.Holds(template, other.facts.Values, other.Pair) })
	}
	var strict string
	for _, input := range inputs {
		template := connector.Placeholder(input.Name)
		if fits(template) {
			return template
		}
		// It held the input once and not another time, so the page changes some values. The guard has to stop those.
		if distinctive(input) && match.Same(input.Text, own.Value) {
			strict = template
		}
	}
	for _, input := range inputs {
		if template := layoutOf(input, own, fits); template != "" && strict == "" {
			return template
		}
	}
	inputs = filter(inputs, func(input lesson.Input) bool { return varies || len(input.Text) > 5 })
	slices.SortStableFunc(inputs, func(a, b lesson.Input) int { return len(b.Text) - len(a.Text) })
	for _, value := range []string{own.Value, guard.Unescaped(own.Value)} {
		if template := substitute(value, inputs); len(connector.Placeholders(template)) > 0 && len(template) < 2000 && !s.private(template) && fits(template) {
			return template
		}
	}
	return strict
}

// untraced decides among a constant, what the site issued and what the page computes.
func (s shaper) untraced(field *connector.Field, seen []sighting, varies, named bool) {
	own := seen[0]
	kind := own.facts.Form[own.Name]
	// It may be the same in two runs and still not in a third.
	unsteady := varies || len(seen) < len(s.all) || ((guard.LooksIssued(own.Value) || volatile.MatchString(own.Value)) && !guard.NamesDeed(own.Name))
	// With no rehearsal to tell, a number may be the id of a draft.
	unsteady = unsteady || (len(s.all) == 1 && kind == "" && idLike(own.Value) && !guard.NamesDeed(own.Name))
	unsteady = unsteady || s.describesFile(own)
	var constant bool
	switch kind {
	case "submit":
		constant = true
	case "hidden":
		constant = guard.LooksWorded(own.Value) && (guard.NamesDeed(own.Name) || !s.picksRecord)
	case "checkbox", "radio", "select-one", "select-multiple":
		constant = !s.picksRecord && !s.prepared
	case "":
		constant = guard.NamesDeed(own.Name) || !s.picksRecord || (own.In != connector.InBody && s.otherRecord)
	default: // a text that no step touched is the site's default, and may be personal
		constant = own.Value == "" && !s.picksRecord && !s.prepared
	}
	switch {
	case constant && !unsteady && !named && own.In != connector.InPath:
		field.From, field.Value = connector.FromConstant, own.Value
	case named || (kind == "" && own.In == connector.InBody && (varies || s.json)):
		field.From, field.Value = connector.FromScript, guard.KindOf(own.Pair)
	default:
		field.From = connector.FromSite
	}
}

var mediaType = regexp.MustCompile(`^(application|audio|font|image|text|video)/[\w.+-]+$`)

// describesFile reports whether the value is the type or the extension of an uploaded file, which a rehearsal's file shares with the example.
func (s shaper) describesFile(own sighting) bool {
	return slices.ContainsFunc(s.inputs, func(input lesson.Input) bool {
		return input.Type == "file" && own.Value != "" && (mediaType.MatchString(own.Value) || strings.HasSuffix(input.Text, "."+strings.TrimPrefix(own.Value, ".")))
	})
}
