package crash

import (
	"fmt"
	"html"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A moment is a point in the site's handling of one call.
type moment string

const (
	atForm    moment = "form"    // the form is about to be served
	atArrival moment = "arrival" // the write has come, and is not stored yet
	atStored  moment = "stored"  // it is stored, and not answered yet
	atReceipt moment = "receipt" // the page that confirms it is about to be served
)

// A site takes orders. It never notices a duplicate, and stores an order even if its sender has gone.
type site struct {
	*httptest.Server
	// hook is told of each moment, and holds the request up until it returns.
	hook atomic.Pointer[func(at moment, user string)]
	// faults maps a label to those that its next write stores instead, before it is answered with an error.
	faults sync.Map

	mu     sync.Mutex
	orders []string // the label of each; an order's number is its place, from 1
}

func startSite(t *testing.T) *site {
	s := new(site)
	mux := http.NewServeMux()
	mux.HandleFunc("POST /signin", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "user", Value: r.FormValue("user"), Path: "/"})
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	for pattern, handle := range map[string]func(http.ResponseWriter, *http.Request, string){
		"GET /{$}": s.form, "POST /orders": s.take, "GET /orders/{number}": s.receipt, "GET /orders": s.list,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if user, err := r.Cookie("user"); err == nil {
				handle(w, r, user.Value)
				return
			}
			page(w, `<form method=post action=/signin><label>User <input name=user></label>
				<label>Password <input type=password name=password></label><button>Sign in</button></form>`)
		})
	}
	s.Server = httptest.NewServer(mux)
	t.Cleanup(s.Close)
	return s
}

func page(w http.ResponseWriter, body string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = fmt.Fprint(w, "<!doctype html><title>Orders</title>", body)
}

func (s *site) on(hook func(at moment, user string)) { s.hook.Store(&hook) }

func (s *site) reach(at moment, user string) {
	if hook := s.hook.Load(); hook != nil {
		(*hook)(at, user)
	}
}

// maxLatency is the most that the site takes between two moments.
const maxLatency = 12 * time.Millisecond

func work() { time.Sleep(maxLatency/2 + rand.N(maxLatency/2)) }

func (s *site) form(w http.ResponseWriter, _ *http.Request, user string) {
	work()
	s.reach(atForm, user)
	page(w, `<h1>New order</h1><form method=post action=/orders><label>Label <input name=label></label><button>Place order</button></form>`)
}

func (s *site) take(w http.ResponseWriter, r *http.Request, user string) {
	label := r.FormValue("label")
	if label == "" {
		http.Error(w, "An order needs a label.", http.StatusBadRequest)
		return
	}
	s.reach(atArrival, user)
	work()
	if fault, ok := s.faults.LoadAndDelete(label); ok {
		instead, _ := fault.([]string)
		s.add(instead...)
		http.Error(w, "Something went wrong.", http.StatusInternalServerError)
		return
	}
	number := s.add(label)
	s.reach(atStored, user)
	work()
	http.Redirect(w, r, "/orders/"+strconv.Itoa(number), http.StatusSeeOther)
}

func (s *site) receipt(w http.ResponseWriter, r *http.Request, user string) {
	s.reach(atReceipt, user)
	work()
	page(w, `<p role=status>Order ORD-`+html.EscapeString(r.PathValue("number"))+` was placed.</p>`)
}

func (s *site) list(w http.ResponseWriter, r *http.Request, _ string) {
	label, rows := r.FormValue("label"), ""
	for i, stored := range s.labels() {
		if stored == label || strings.HasPrefix(stored, label+" ") {
			rows += fmt.Sprintf("<tr><td>ORD-%d<td>%s", i+1, html.EscapeString(stored))
		}
	}
	if rows == "" {
		page(w, "<h1>Orders</h1><p>No orders found.</p>")
		return
	}
	page(w, "<h1>Orders</h1><table><thead><tr><th>Reference<th>Label<tbody>"+rows+"</table>")
}

// add stores orders, and returns the number of the last.
func (s *site) add(labels ...string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.orders = append(s.orders, labels...)
	return len(s.orders)
}

// references returns those of the orders that have the label.
func (s *site) references(label string) (found []string) {
	for i, stored := range s.labels() {
		if stored == label {
			found = append(found, "ORD-"+strconv.Itoa(i+1))
		}
	}
	return found
}

func (s *site) labels() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.orders)
}

// lesson returns a lesson on the site, which signs in and goes on with rest.
func (s *site) lesson(id, example, rest string) string {
	return fmt.Sprintf(`id: %s
url: %s/
account: %s
inputs: {label: %s}
steps:
  - {do: type, target: "label=User", value: "{{username}}"}
  - {do: type, target: "label=Password", value: "{{password}}"}
  - {do: click, target: 'role=button[name="Sign in"]'}%s`, id, s.URL, teacher, example, rest)
}

const (
	teacher = "teacher"

	placeOrder = `
  - {do: type, target: "label=Label", value: "{{label}}"}
  - {do: click, target: 'role=button[name="Place order"]'}
  - {do: expect, value: was placed}
  - {do: extract, name: reference, target: '[role="status"]', pattern: '(ORD-[0-9]+)'}
`
	findOrders = `
  - {do: goto, value: "/orders?label={{label}}"}
  - {do: extract, name: orders, target: "tbody tr", fields: {reference: "td:nth-child(1)", label: "td:nth-child(2)"}}
`
	lookup = `lookup:
  connector: find
  inputs: {label: "{{label}}"}
  records: orders
  match: {label: "{{label}}"}
  outputs: {reference: reference}
`
)
