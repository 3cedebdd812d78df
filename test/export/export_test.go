package export

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/agent/model"
	"github.com/clickwright/clickwright/internal/agent/model/modeltest"
	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/prove/export"
	"github.com/clickwright/clickwright/internal/run"
)

const everything = `
id: everything
operation: order
url: URL/
account: shop
inputs:
  customer: Bo Hart
  due_date: 2030-03-15
  price: 12.5
  remark: {example: Leave at the gate, optional: true}
  gift: true
  speed: Express Plus
  tags: [red, big]
  lines: [{sku: ROPE-10, count: 21}, {sku: BOLT-22, count: 40}]
  scan: {name: crew.txt, text: Mira}
  depot: Bilbao
  holder: Mira Holt
  part: P-3
steps:
  - {do: type, target: label=Password, value: "{{password}}"}
  - {do: type, target: label=Code, value: "{{totp}}"}
  - {do: click, target: text=Sign in}
  - {do: click, target: "#consent >> text=Only necessary", optional: true}
  - {do: click, target: 'tr:has-text("{{customer}}") >> role=link'}
  - {do: extract, name: quote, target: dd}
  - {do: type, target: label=Quote number, value: "{{quote}}"}
  - {do: type, target: label=Due, value: "{{due_date}}"}
  - {do: type, target: label=Price, value: "{{price|1.234,56}}"}
  - {do: type, target: label=Remark, value: "{{remark}}"}
  - {do: check, target: label=Gift wrap, value: "{{gift}}"}
  - {do: select, target: fieldset, value: "{{speed}}"}
  - {do: select, target: select, value: "{{tags}}"}
  - {do: type, target: label=SKU 1, value: "{{lines.0.sku}}"}
  - {do: type, target: label=Count 1, value: "{{lines.0.count}}"}
  - {do: click, target: text=Add line}
  - {do: type, target: label=SKU 2, value: "{{lines.1.sku}}"}
  - {do: type, target: label=Count 2, value: "{{lines.1.count}}"}
  - {do: upload, target: label=Scan, value: "{{scan}}"}
  - {do: click, target: text=Choose depot}
  - {do: select, target: select, value: "{{depot}}"}
  - {do: click, target: text=Use}
  - {do: type, target: iframe >> label=Holder, value: "{{holder}}"}
  - {do: drag, target: "#crate", to: "#dock"}
  - {do: hover, target: text=More}
  - {do: press, target: text=Save, value: Enter, dialog: accept}
  - {do: expect, value: was saved}
  - {do: extract, name: reference, target: role=status, pattern: 'Order (R-\d+)'}
  - {do: extract, name: total, target: dd, as: money}
  - {do: download, name: receipt, target: text=Receipt}
  - {do: click, target: text=Invoices}
  - do: extract
    name: invoices
    target: tbody tr
    fields: {number: {target: a, pattern: '(\d+)', as: integer}, link: {target: a, attribute: href}, due: {target: "td:nth-child(3)", as: date}}
    next: text=Next
  - {do: click, target: text=Parts}
  - {do: extract, name: parts, target: .part, fields: {code: b}}
  - {do: click, target: '.part:has(b:text-is("{{part}}")) >> text=Open'}
  - {do: extract, name: opened, target: h1}
`

func teach(t *testing.T, s *shop, lesson string) {
	t.Helper()
	if taught := must(shared.Teach(t.Context(), app.Local, app.TeachRequest{Lesson: []byte(strings.Replace(lesson, "URL", s.URL, 1))})); taught.Status != run.OK {
		t.Fatal(taught.Message)
	}
	s.took()
}

func TestEveryKindOfStepDoesItsWorkWithNewInputs(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	must(shared.PutAccount(t.Context(), app.Local, "shop", app.AccountSettings{Hosts: []string{s.host()}, Secrets: map[string]string{"password": password, "totp": seed}}))
	teach(t, s, everything)
	const holder = "Zoë \"`${x}`\" O'Hara \\ 請"
	// A script in JavaScript has the helpers of a test, but for its flags and its downloads.
	for _, form := range []export.Form{export.Test, export.Python} {
		inputs := object{
			"customer": `Ann "Lee" >> O'Hara`, "due_date": "2031-11-02", "price": json.Number("1204.5"), "gift": false, "speed": "Express", "tags": []any{"new", "big"},
			"lines": []any{object{"sku": "A", "count": 1}, object{"sku": "-B", "count": 2}, object{"sku": "C", "count": 3}},
			"scan":  object{"name": "hull 2.txt", "content": base64.StdEncoding.EncodeToString([]byte("rust"))}, "depot": "Cork", "holder": holder, "part": "P-20",
		}
		remark := "none"
		if form == export.Test { // it keeps the example of an input that is not given
			remark = "Leave at the gate"
		}
		outputs, failure := play(t, s, "everything", form, inputs)
		want := "map[bin:[dock] count:[1 2 3] depot:[Cork] due:[02/11/2031] for:[3] holder:[" + holder + "] price:[1.204,50] quote:[Q-77] remark:[" + remark +
			"] sku:[A -B C] speed:[2] tags:[big new]] hull 2.txt rust"
		if got := s.took(); failure != "" || got != want {
			t.Errorf("%s: %s\nthe site took %s\nwant          %s", form, failure, got, want)
			continue
		}
		parts, receipt := outputs["parts"].([]any), outputs["receipt"].(object)
		if len(parts) != 25 || fmt.Sprint(parts[0], parts[24]) != "map[code:P-0] map[code:P-24]" || receipt["sha256"] != connector.Digest([]byte("a,b\n")) {
			t.Errorf("%s read %v and %v", form, parts, receipt)
		}
		outputs["parts"], outputs["receipt"] = nil, receipt["name"]
		want = `{"invoices":[{"due":"2031-03-01","link":"/i/1","number":1},{"due":"2031-03-02","link":"/i/2","number":2},{"due":"2031-03-03","link":"/i/3","number":3}],` +
			`"opened":"Part 20","parts":null,"quote":"Q-77","receipt":"receipt.csv","reference":"R-12","total":{"amount":1204.5,"currency":"€"}}`
		if got := string(must(json.Marshal(outputs))); got != want {
			t.Errorf("%s gave %s\nwant %s", form, got, want)
		}
	}

	// The examples may be personal data.
	viewer := run.Principal{Scope: run.DefaultScope, Name: "viewer", Role: run.Viewer}
	for who, sees := range map[*run.Principal]bool{&app.Local: true, &viewer: false} {
		if file := must(shared.Export(t.Context(), *who, "everything", app.ExportRequest{As: export.Test})); strings.Contains(file.Code, "Mira Holt") != sees {
			t.Errorf("%s is given:\n%.2000s", who.Name, file.Code)
		}
	}
}

const drawn = `
id: drawn
url: URL/berth
inputs: {remark: Two pallets, arrival: 2031-01-17, built: 1980-03-25, port: Oslo, stops: [Porto, Oslo], code: print(1)}
steps:
  - {do: type, target: label=Remark, value: "{{remark}}"}
  - {do: type, target: label=Arrival, value: "{{arrival}}"}
  - {do: type, target: fieldset, value: "{{built}}"}
  - {do: select, target: role=combobox, value: "{{port}}"}
  - {do: select, target: label=Stops, value: "{{stops}}"}
  - {do: type, target: .CodeMirror, value: "{{code}}"}
  - {do: click, target: text=Book}
  - {do: expect, value: Berth booked}
  - {do: extract, name: sums, target: .sum, fields: {open: "td:nth-child(4)"}}
  - {do: download, name: receipt, target: text=Receipt, dialog: accept}
`

func TestControlsThatAScriptDrawsTakeNewInputs(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	teach(t, s, drawn)
	inputs := object{"remark": "Dry", "arrival": "2031-03-04", "built": "1975-11-02", "port": "Newport", "stops": []any{"Newport", "Oslo"}, "code": "f(a, b)"}
	const want = "map[arrival:[4.3.2031] code:[f(a, b)] d:[02] m:[11] port:[Newport] remark:[Dry] stops:[Newport,Oslo] y:[1975]]"
	for _, form := range []export.Form{export.JavaScript, export.Python} {
		outputs, failure := play(t, s, "drawn", form, inputs)
		if got := s.took(); failure != "" || got != want || fmt.Sprint(outputs["sums"]) != "[map[open:4]]" {
			t.Errorf("%s: %s\nit gave %v, and the site took %s", form, failure, outputs, got)
		} else if saved := must(os.ReadFile(outputs["receipt"].(object)["path"].(string))); string(saved) != "a,b\n" {
			t.Errorf("%s saved %q", form, saved)
		}
	}
}

const memo = `
id: memo
url: URL/memo
inputs: {note: Order rope}
steps:
  - {do: type, target: label=Your note, value: "{{note}}"}
  - {do: click, target: text=Save}
  - {do: expect, value: is saved}
`

func TestAWriteThatWentWrongFailsThoughThePageHasTheWords(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	teach(t, s, memo)
	for _, tc := range []struct {
		form      export.Form
		note, why string
	}{
		{export.JavaScript, "cut short", "carry all of"},
		{export.JavaScript, "sent elsewhere", "went to localhost"},
		{export.Python, "sent twice", "sent the write twice"},
		{export.Python, "too long", "The page says: Nothing is saved"},
	} {
		if _, failure := play(t, s, "memo", tc.form, object{"note": tc.note}); !strings.Contains(failure, tc.why) || !strings.Contains(failure, "POST /note was sent") {
			t.Errorf("%s: a note that is %s ends with %q", tc.form, tc.note, failure)
		}
	}
}

func TestAScriptsRunIsExportedAndSucceedsOnlyIfTheSiteConfirms(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	script := func(code string) run.Answer {
		request := app.ScriptRequest{Script: "/** @flag {string} text */\n" + code, Args: object{"text": "Order rope"}, Charter: app.Charter{URL: s.URL + "/note", AllowWrite: true}}
		return must(shared.RunScript(t.Context(), app.Local, request, func(run.Event) {})).Wait(t.Context()).Answer
	}
	id := script("await page.getByLabel('Your note').fill(args.text); await page.click('button')").RunID
	s.took()
	if _, failure := play(t, s, id, export.Test, object{"text": "too long"}); !strings.Contains(failure, "the site to confirm") {
		t.Errorf("a refused write ends with %q", failure)
	}
	if _, failure := play(t, s, id, export.Python, nil); failure != "" || s.took() != "Order rope" {
		t.Errorf("with no flags it does not do what the run did: %s", failure)
	}

	other, request := run.Principal{Scope: run.DefaultScope, Name: "other", Role: run.Administrator}, app.ExportRequest{As: export.Python}
	if _, err := shared.ExportRun(t.Context(), other, id, request); run.StatusOf(err) != run.Blocked {
		t.Errorf("another member's export: %v", err)
	}
	if _, err := shared.ExportRun(t.Context(), app.Local, script("return page.textContent('label')").RunID, request); err == nil || !strings.Contains(err.Error(), "extracted nothing") {
		t.Errorf("a script that only reads: %v", err)
	}
}

func TestATasksRunIsExported(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	turns := modeltest.New(
		modeltest.Do("browser_type", modeltest.Args{"target": "label=Your note", "text": "Order rope"}),
		modeltest.Do("browser_click", modeltest.Args{"target": "button"}),
		modeltest.Do("finish", modeltest.Args{"done": true, "answer": "Done.", "confirmation": "is saved"}),
	)
	shared.UseModels(func(model.Job, string) (model.Model, error) { return turns, nil })
	request := app.TaskRequest{Task: "Save a note.", Charter: app.Charter{URL: s.URL + "/note", AllowWrite: true}}
	answer := must(shared.StartTask(t.Context(), app.Local, request, func(run.Event) {})).Wait(t.Context()).Answer
	s.took()
	if _, failure := play(t, s, answer.RunID, export.JavaScript, object{"your_note": "Do not disturb"}); failure != "" || s.took() != "Do not disturb" {
		t.Errorf("%s, after %+v", failure, answer)
	}
}
