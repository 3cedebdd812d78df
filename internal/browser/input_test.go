package browser

import (
	"strings"
	"testing"
)

func TestKeys(t *testing.T) {
	site, tab := serve(t, map[string]string{"/": `<textarea></textarea><script>
const field = document.querySelector('textarea'), tell = body => fetch('/write', {method: 'POST', body})
field.focus()
onkeydown = e => { if (e.key === 'F2') tell(e.isTrusted + ' ' + field.value) }
tell('ready')</script>`}), newTab(t)
	held := hold(tab)
	must(t, tab.Navigate(t.Context(), site.URL))
	next(t, held).Drop()
	for chords, want := range map[string]string{
		"":                            "aé\n請",
		"ControlOrMeta+A x":           "x",
		"Shift+ArrowLeft Backspace +": "aé\n+",
		"Space KeyB Digit1 Enter":     "aé\n請 b1\n",
		"Shift+KeyB":                  "aé\n請B",
		"Control++":                   "aé\n請",
	} {
		must(t, tab.Press(t.Context(), "ControlOrMeta+a"))
		must(t, tab.InsertText(t.Context(), "a"))
		must(t, tab.TypeKeys(t.Context(), "é\n請"))
		for chord := range strings.FieldsSeq(chords + " F2") {
			must(t, tab.Press(t.Context(), chord))
		}
		r := next(t, held)
		if r.Drop(); string(r.Body) != "true "+want {
			t.Errorf("after %q, the page says %q; want trusted keys and %q", chords, r.Body, want)
		}
	}
}

func TestChordThatIsNone(t *testing.T) {
	for chord, part := range map[string]string{"Ctrl+A": `"Ctrl"`, "enter": `"enter"`, "": `""`, "Control+": `""`} {
		if err := CheckChord(chord); err == nil || !strings.Contains(err.Error(), part+" is no key") {
			t.Errorf("CheckChord(%q) = %v", chord, err)
		}
	}
}

func TestDialogsAreDismissedUnlessTold(t *testing.T) {
	site := serve(t, map[string]string{"/": `<script>alert('Hi'); fetch('/write', {method: 'POST', body: confirm('Sure?') + ' ' + prompt('Why?')})</script>`})
	for answer, want := range map[DialogAnswer]string{{}: "false null", {Accept: true, Text: "Late"}: "true Late"} {
		tab := newTab(t)
		held := hold(tab)
		tab.AnswerDialogs(answer)
		must(t, tab.Navigate(t.Context(), site.URL))
		if got, seen := next(t, held).Body, tab.Dialogs(); string(got) != want || len(seen) != 3 || seen[1] != (Dialog{"confirm", "Sure?", answer.Accept}) {
			t.Errorf("the page got %q from %+v; want %q", got, seen, want)
		}
	}
}
