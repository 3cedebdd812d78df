package demo_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/clickwright/clickwright/internal/demo"
)

var invoice = values{
	"number": "Ü-1 <b>", "cost_center": "4300", "amount": "1234.5", "due_date": "2027-02-28",
	"notes": "One\r\nTwo", "early_payment": "on",
}

const (
	invoiceLinks = `href="/invoices/(INV-\d+)"`
	nextLink     = `rel="next" href="(.*?)"`
)

func TestSubmitInvoice(t *testing.T) {
	inBothDesigns(t, func(t *testing.T, s site) {
		done := s.signedIn(t, alder).get("/invoices/new").submit("/invoices/new", invoice)
		want := demo.Invoice{
			Reference: done.confirmed(), Number: "Ü-1 <b>", CostCenter: "Fleet", Amount: 1234.5,
			DueDate: "2027-02-28", EarlyPayment: true, Notes: "One\nTwo", Status: "Submitted",
		}
		if all := s.Invoices(alder.ID); all[len(all)-1] != want {
			t.Errorf("stored %+v, want %+v", all[len(all)-1], want)
		}
		done.get("/invoices/"+want.Reference).has(200, "Ü-1 &lt;b&gt;", "$1,234.50").lacks(`role="status"`)
	})
}

func TestEveryRepeatIsStored(t *testing.T) {
	s := start(t, demo.Options{})
	form := s.signedIn(t, alder).get("/invoices/new")
	before := len(s.Invoices(alder.ID))
	references := make([]string, 40)
	var wg sync.WaitGroup
	for i := range references {
		wg.Go(func() {
			s.SetDrift(i%2 == 0)
			references[i] = form.submit("/invoices/new", invoice).confirmed()
			form.get("/invoices?q=fleet").has(200)
		})
	}
	wg.Wait()
	var stored []string
	for _, inv := range s.Invoices(alder.ID)[before:] {
		stored = append(stored, inv.Reference)
	}
	slices.Sort(references)
	if stored = slices.Compact(stored); !slices.Equal(stored, references) {
		t.Errorf("stored %v, confirmed %v", stored, references)
	}
}

func TestInvoiceValidation(t *testing.T) {
	inBothDesigns(t, func(t *testing.T, s site) {
		form := s.signedIn(t, alder).get("/invoices/new").lacks(`role="alert"`, "aria-invalid")
		before := len(s.Invoices(alder.ID))
		for name, bad := range map[string][]string{
			"number":        {"", "  ", strings.Repeat("é", 41), "\xff"},
			"cost_center":   {"", "Fleet"},
			"amount":        {"", "0", "-1", "1.234", "1,5", "NaN", "1e2", "250000.01"},
			"due_date":      {"", "2027-02-30", "02/28/2027"},
			"notes":         {strings.Repeat("x", 501)},
			"early_payment": {"false"},
		} {
			for _, value := range bad {
				p := form.submit("/invoices/new", invoice.with(values{name: value})).has(422, `role="alert"`)
				if got := p.find(`name="(\w+)"[^>]* aria-invalid="true"`); !slices.Equal(got, []string{name}) {
					t.Errorf("%s=%q marks %v", name, value, got)
				}
			}
		}
		form.submit("/invoices/new", invoice.with(values{"amount": "-3"})).has(422,
			`value="Ü-1 &lt;b&gt;"`, `value="4300" selected`, `value="-3"`, `value="2027-02-28"`, ">One\nTwo<", " checked>")
		if got := len(s.Invoices(alder.ID)); got != before {
			t.Errorf("%d invoices, want %d", got, before)
		}
		form.submit("/invoices/new", invoice.with(values{"number": strings.Repeat("é", 40), "amount": "250000", "notes": ""})).confirmed()
	})
}

func TestSearchAndPaging(t *testing.T) {
	inBothDesigns(t, func(t *testing.T, s site) {
		c := s.signedIn(t, alder)
		for _, query := range []string{"", "wareHOUSE"} {
			var want []string
			for _, inv := range slices.Backward(s.Invoices(alder.ID)) {
				if query == "" || inv.CostCenter == "Warehouse" {
					want = append(want, inv.Reference)
				}
			}
			p := c.get("/invoices?q="+query).has(200, fmt.Sprintf(">%d results<", len(want)), `rel="next"`).lacks(`rel="prev"`)
			got := p.find(invoiceLinks)
			for len(p.find(nextLink)) > 0 {
				p = c.get(p.find(nextLink)[0]).has(200, `rel="prev"`)
				got = append(got, p.find(invoiceLinks)...)
			}
			if !slices.Equal(got, want) {
				t.Errorf("%q lists %v, want %v", query, got, want)
			}
		}
		c.get("/invoices?q=AF-3100").has(200, ">1 result<")
		c.get("/invoices?q=zebra").has(200, ">0 results<", "No invoices found").lacks("<table")
		for asked, shown := range map[string]string{"-1": "1", "x": "1", "99999999999999999999": "6"} {
			c.get("/invoices?page="+asked).has(200, "age "+shown+" of 6")
		}
	})
}
