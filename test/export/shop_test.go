package export

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/clickwright/clickwright/internal/govern/secrets"
)

const password, seed = `it's "Correct" \9`, "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP"

// A shop has a page for each kind of step, and stores each order and note as a line of text.
type shop struct {
	*httptest.Server
	mu     sync.Mutex
	stored []string
}

func (s *shop) host() string { return strings.TrimPrefix(s.URL, "http://") }

// took returns what has been stored since it was last asked.
func (s *shop) took() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() { s.stored = nil }()
	return strings.Join(s.stored, "\n")
}

var pages = map[string]string{
	"/login": `<form method=post><label>Password <input type=password name=password></label><label>Code <input name=code></label><button>Sign in</button></form>`,
	"/": `<h1>Customers</h1><table><tr><th>Name<th>Contact<th>Actions
		<tr><td>Ann Leeds<td>Ann "Lee" >> O'Hara<td><a href=/order?for=1>New order</a><tr><td>Bo Hart<td>Ida<td><a href=/order?for=2>New order</a>
		<tr><td>Ann "Lee" >> O'Hara<td>Osei<td><a href=/order?for=3>New order</a><tr><td>Ann "Lee" >> O'Hara II<td>Mira<td><a href=/order?for=4>New order</a></table>`,
	"/order": `<h1>Order</h1><dl><dt>Quote<dd>Q-77</dl><form method=post enctype=multipart/form-data onsubmit="return confirm('Sure?')">
		<label>Quote number * <input name=quote></label><label>Due <input name=due placeholder=DD/MM/YYYY></label><label>Price <input name=price></label>
		<label>Remark <input name=remark value=none></label><label><input type=checkbox name=gift checked> Gift wrap</label>
		<fieldset><legend>Speed</legend><label><input type=radio name=speed value=1> Express Plus</label><label><input type=radio name=speed value=2> Express</label></fieldset>
		<label>Tags <select name=tags multiple><option selected>old<option>red<option>big<option>new</select></label>
		<div id=lines><p><input name=sku aria-label="SKU 1"><input name=count aria-label="Count 1"></div>
		<button type=button onclick="lines.append(lines.lastChild.cloneNode(true)); for (const el of lines.lastChild.children) { el.value = ''; el.ariaLabel = el.ariaLabel.replace(/\d+/, lines.children.length) }">Add line</button>
		<label>Scan <input type=file name=scan></label><input type=hidden name=depot><input type=hidden name=holder><input type=hidden name=bin>
		<button type=button onclick="window.open('/depots')">Choose depot</button><iframe title=Card src=/card height=60></iframe>
		<p id=crate draggable=true>Crate</p><p id=dock ondragover="event.preventDefault()" ondrop="document.forms[0].bin.value = 'dock'">Dock</p>
		<style>#menu button { display: none } #menu:hover button { display: inline }</style><div id=menu><span>More</span> <button>Save</button></div></form>`,
	"/depots": `<label>Depot <select id=depot><option>Bilbao<option>Cork</select></label><button onclick="opener.document.forms[0].depot.value = depot.value; window.close()">Use</button>`,
	"/card":   `<label>Holder <input oninput="parent.document.forms[0].holder.value = this.value"></label>`,
	"/done":   `<p role=status>Order R-12 was saved</p><dl><dt>Total<dd>1.204,50 €</dl><a href=/receipt>Receipt</a> <a href=/invoices>Invoices</a>`,
	"/parts": `<div id=view style="height:300px;overflow:auto"><div id=rows style="position:relative;height:750px"></div></div><script>
		(view.onscroll = () => { const first = Math.floor(view.scrollTop / 30); rows.innerHTML = [...Array(25).keys()].slice(first, first + 12)
			.map((i) => '<div class=part style="position:absolute;top:' + i * 30 + 'px"><b>P-' + i + '</b> <a href="/part?n=' + i + '">Open</a></div>').join('') })()</script>`,
	"/berth": `<form method=post><label>Remark <input name=remark></label><input type=hidden name=port><input type=hidden name=stops><input type=hidden name=code>
		<p><label>Arrival <input name=arrival readonly onclick="calendar.hidden = false; turn(0)"></label>
		<div id=calendar hidden><b id=month></b> <button type=button onclick="turn(1)">Next</button> <span id=days></span></div>
		<fieldset><legend>Built</legend><label>Day <input name=d></label><label>Month <input name=m></label><label>Year <input name=y></label></fieldset>
		<label id=portLabel>Port</label><div role=combobox aria-labelledby=portLabel id=face tabindex=0>Porto</div><div id=ports hidden></div>
		<label for=query>Stops</label><div><span id=chips></span><input id=query></div><div id=offers></div>
		<label>Code</label><div class=CodeMirror><textarea id=keys style="width:1px;height:1px"></textarea><pre id=view>old</pre></div><button>Book</button></form><script>
		const form = document.forms[0], shown = new Date(2031, 0), rows = (names) => names.map((name) => '<div>' + name + '</div>').join('');
		const names = ['Newport News', 'Newport', 'Oslo', 'Porto'];
		function turn(by) {
			shown.setMonth(shown.getMonth() + by);
			month.textContent = shown.toLocaleString('en', { month: 'long', year: 'numeric' });
			days.innerHTML = Array.from({ length: 28 }, (_, i) => '<i>' + (i + 1) + '</i> ').join('');
		}
		days.onclick = (e) => { form.arrival.value = [e.target.textContent, shown.getMonth() + 1, 2031].join('.'); calendar.hidden = true };
		face.onclick = () => { ports.innerHTML = rows(names); ports.hidden = !ports.hidden };
		ports.onclick = (e) => { form.port.value = face.textContent = e.target.textContent; ports.hidden = true };
		let stops = ['Porto'], all;
		const draw = () => { form.stops.value = stops; chips.innerHTML = stops.map((name) => '<span><span>' + name + '</span><b>×</b></span>').join('') };
		chips.onclick = (e) => { stops = stops.filter((name) => name !== e.target.previousSibling.textContent); draw() };
		query.oninput = () => { offers.innerHTML = rows(names.filter((name) => name.startsWith(query.value))) };
		offers.onclick = (e) => { stops.push(e.target.textContent); query.value = offers.innerHTML = ''; draw() };
		keys.onkeydown = (e) => { all = e.key === 'a' };
		keys.onpaste = (e) => { view.textContent = (form.code.value = e.clipboardData.getData('text/plain')).slice(-3) };
		keys.oncopy = (e) => e.clipboardData.setData('text/plain', all ? form.code.value : '');
		draw()</script>`,
	// The note says what goes wrong with it.
	"/memo": `<form method=post action=/note><label>Your note <input name=note></label><button>Save</button></form><script>
		const form = document.forms[0];
		form.onformdata = (e) => e.formData.set('note', form.note.value.replace(' short', ''));
		form.onsubmit = (e) => {
			e.preventDefault();
			if (form.note.value === 'sent elsewhere') form.action = 'http://localhost:' + location.port + '/note';
			const first = form.note.value === 'sent twice' && fetch('/note', { method: 'POST', body: new URLSearchParams(new FormData(form)) });
			Promise.resolve(first).then(() => form.submit());
		}</script>`,
	"/note": `<form method=post><label>Your note <input name=note></label><button>Save</button></form>`,
}

func newShop(t *testing.T) *shop {
	s := new(shop)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		page, next := s.answer(w, r)
		if next != "" {
			http.Redirect(w, r, next, http.StatusSeeOther)
			return
		}
		_, _ = io.WriteString(w, page)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *shop) answer(w http.ResponseWriter, r *http.Request) (page, next string) {
	_, signedOut := r.Cookie("in")
	switch route := r.Method + " " + r.URL.Path; {
	case route == "POST /login":
		for _, late := range []time.Duration{0, 30 * time.Second, time.Minute} {
			if r.FormValue("password") == password && r.FormValue("code") == must(secrets.TOTP(seed, time.Now().Add(-late))) {
				http.SetCookie(w, &http.Cookie{Name: "in", Value: "yes"})
			}
		}
		return "", "/"
	case route == "POST /note" && r.FormValue("note") == "too long":
		return `<p role=alert>Nothing is saved</p>` + pages["/note"], ""
	case route == "POST /note":
		s.stored = append(s.stored, r.FormValue("note"))
		return `<p role=status>The note “` + html.EscapeString(r.FormValue("note")) + `” is saved</p>`, ""
	case route == "POST /berth" && r.ParseForm() == nil:
		s.stored = append(s.stored, fmt.Sprint(r.Form))
		return `<p role=status>Berth booked</p><table><tr><th colspan=2>Paid<th colspan=2>Open<tr><th>Count<th>Total<th>Count<th>Total<tr class=sum><td>1<td>2<td>3<td>4</table>
			<a href=/receipt onclick="return confirm('Fetch it?')">Receipt</a>`, ""
	case signedOut != nil && !slices.Contains([]string{"GET /login", "GET /note", "GET /memo", "GET /berth", "GET /receipt"}, route):
		return "", "/login"
	case route == "POST /order":
		file, header, err := r.FormFile("scan")
		if err != nil {
			return err.Error(), ""
		}
		s.stored = append(s.stored, fmt.Sprintf("%v %s %s", r.Form, header.Filename, must(io.ReadAll(file))))
		return "", "/done"
	case route == "GET /receipt":
		w.Header().Set("Content-Disposition", `attachment; filename="receipt.csv"`)
		return "a,b\n", ""
	case route == "GET /part":
		return "<h1>Part " + html.EscapeString(r.FormValue("n")) + "</h1>", ""
	case route == "GET /invoices":
		at, _ := strconv.Atoi(r.FormValue("page"))
		page = fmt.Sprintf(`<table><thead><tr><th colspan=2>Number<th>Due ▲<tbody><tr><td><td><a href=/i/%d>No. %[1]d</a><td>%[1]d March 2031</table>`, at+1)
		if at < 2 {
			page += fmt.Sprintf(`<a href="?page=%d">Next</a>`, at+1)
		}
		return page + ` <a href=/parts>Parts</a>`, ""
	}
	return pages[r.URL.Path], ""
}
