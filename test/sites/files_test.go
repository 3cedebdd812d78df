package sites

import (
	"net/http"
	"slices"
	"testing"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/run"
)

const fileHead = `
format: 1
id: NAME
operation: task
url: URL/
account: NAME
hosts: ['HOST']
outputs: {type: object}
wire: {proven: false, why: it was written by hand}
`

func TestFileWithARepeatedBlock(t *testing.T) {
	t.Parallel()
	s, limit := newSite(t), "9"
	s.page("GET /{$}", func(*http.Request) string {
		return `<form method=post action=/picks><div id=lines></div><button type=button id=more>New line</button><button>Save</button></form><script>
let n = 0
more.onclick = () => { lines.insertAdjacentHTML('beforeend', '<p><input aria-label="Part ' + n + '" name="part-' + n + '"></p>'); n++ }
document.forms[0].onsubmit = () => [...lines.children].slice(` + limit + `).forEach(line => line.remove())</script>`
	})
	s.page("POST /picks", func(r *http.Request) string {
		s.store("%s", fields(r))
		return saved
	})
	s.load(t, fileHead+`
inputs: {type: object, properties: {parts: {type: array, items: {type: string}}}, required: [parts]}
start: {url: /, step: ready}
steps:
  - {id: ready, do: expect, value: New line}
  - id: parts
    do: repeat
    each: parts
    steps:
      - {id: more, do: click, target: {by: [role, name], role: button, name: New line}}
      - {id: part, do: type, target: {by: [role, name], role: textbox, name: 'Part {{index}}'}, value: '{{item}}'}
  - id: save
    do: click
    target: {by: [role, name], role: button, name: Save}
    navigates: true
    requests:
      - class: write
        method: POST
        url: /picks
        encoding: form
        fields: [{name: 'part-{{index}}', from: input, value: '{{item}}', step: part, each: parts}]
  - {id: saved, do: expect, value: was saved}`)
	const three = `{"parts": ["Bolt", "Nut", "Bolt"]}`
	s.check(t, s.call(t, "", `{"parts": ["Gear"]}`), want{status: run.OK, stored: `part-0=["Gear"]`})
	s.check(t, s.call(t, "", three), want{status: run.OK, stored: `part-0=["Bolt"] part-1=["Nut"] part-2=["Bolt"]`})
	s.change(func() { limit = "2" })
	s.check(t, s.call(t, "", three), want{status: run.Drift, says: "part-2"})
}

func TestFileWithTwoWrites(t *testing.T) {
	t.Parallel()
	s, button, status := newSite(t), "Publish", http.StatusOK
	s.fixed("GET /{$}", noteForm(""))
	s.page("POST /notes", func(r *http.Request) string {
		s.store("%s", r.FormValue("title"))
		return saved + `<form method=post action=/publish><button>` + button + `</button></form>`
	})
	s.HandleFunc("POST /publish", func(w http.ResponseWriter, _ *http.Request) {
		if status != http.StatusOK {
			show(w, status, "<p class=error>The board is closed.</p>")
			return
		}
		s.store("published")
		show(w, status, "<p role=status>The note was published.</p>")
	})
	s.load(t, fileHead+`
inputs: {type: object, properties: {title: {type: string}}, required: [title]}
start: {url: /, step: title}
steps:
  - {id: title, do: type, target: {by: [role, name], role: textbox, name: Title}, value: '{{title}}'}
  - id: save
    do: click
    target: {by: [role, name], role: button, name: Save}
    navigates: true
    requests: [{class: write, method: POST, url: /notes, encoding: form, fields: [{name: title, from: input, value: '{{title}}', step: title}]}]
  - {id: saved, do: expect, value: was saved}
  - id: publish
    do: click
    target: {by: [role, name], role: button, name: Publish}
    navigates: true
    requests: [{class: write, method: POST, url: /publish}]
  - {id: published, do: expect, value: was published}`)
	s.check(t, s.ask(t, app.CallRequest{Rehearse: true}, memo), want{status: run.Rehearsed})
	s.check(t, s.call(t, "", memo), want{status: run.OK, stored: "Fire drill\npublished"})

	for says, change := range map[string]func(){
		"The board is closed": func() { button, status = "Publish", http.StatusUnprocessableEntity },
		`button "Publish"`:    func() { button, status = "Discard", http.StatusOK },
	} {
		s.change(change)
		answer := s.call(t, "", memo)
		s.check(t, answer, want{status: run.Unknown, says: says, stored: "Fire drill"})
		if !slices.Equal(answer.Landed, []string{"save"}) || answer.FailedStep != "publish" {
			t.Errorf("it lists %q as landed and %q as failed; want save and publish", answer.Landed, answer.FailedStep)
		}
	}
}
