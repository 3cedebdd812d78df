package redact

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand"
	"net/url"
	"strings"
	"testing"
	"testing/quick"
)

var personalCases = map[string]string{
	"Write to ann.o'lee+shop@mail.example.co.uk.":    "Write to [email].",
	"'jürgen@bücher.example'":                        "'[email]'",
	"/find?q=ann%40example.com&page=2":               "/find?q=[email]&page=2",
	"next=%2Ffind%3Fq%3Dann%2540example.com":         "next=%2Ffind%3Fq%3D[email]",
	`{"to":"ann\u0040example.com"}`:                  `{"to":"[email]"}`,
	"<td>ann&#64;example.com</td>":                   "<td>[email]</td>",
	"<p>ann<b>@example</b>.com</p>":                  "<p>[email]</p>",
	"Call +44 20 7946 0958 on 2026-03-01":            "Call [phone] on 2026-03-01",
	"+44 20 7946 0958 2026-03-01":                    "[phone] 2026-03-01",
	"+14155552671, +1 (415) 555-2671, +1-555-0100":   "[phone], [phone], [phone]",
	"(415) 555-2671 or 415-555-2671 or 415.555.2671": "[phone] or [phone] or [phone]",
	"020 7946 0958; 030/1234567; 01 42 68 53 00":     "[phone]; [phone]; [phone]",
	"to=%2B44+20+7946+0958&x=1":                      "to=[phone]&x=1",
	"Phone: 4155552671, tel:5550100":                 "Phone: [phone], tel:[phone]",
	`<input name="phone" value="4155552671">`:        `<input name="phone" value="[phone]">`,
	"4111111111111111 and 4111-1111-1111-1111":       "[card] and [card]",
	"qty 12 5500 0000 0000 0004 12/28":               "qty 12 [card] 12/28",
	"3782 822463 10005, card=4111+1111+1111+1111":    "[card], card=[card]",
	"4111\u00a01111\u00a01111\u00a01111":             "[card]",
	"/cards/4111%201111%201111%201111/":              "/cards/[card]/",
	"DE89 3704 0044 0532 0130 00 is mine":            "[iban] is mine",
	"gb82west12345698765432,NO9386011117947":         "[iban],[iban]",
	"iban=FR14+2004+1010+0505+0001+3M02+606":         "iban=[iban]",
}

var readable = []string{
	"Order 100234567 and PO-2026-000123 and INV-415-555-2671", "Order 415-555-2671", "112-1234567-1234567", "4111111111111112",
	"2026-03-01", "01.03.2026 10:30", "03/01/2026 1030", "01-03-26 1030", "2026-03-01T10:30:00+01:00", "10:30:59.123456", "1735139257000", "20261225150737",
	"1,234,567.89", "+1234567.89", "1 234 567,89 €", "$4111.11", "0.4111111111111111",
	"127.0.0.1:41234", "http://192.168.100.200:8080/a", "[::1]:8080", "run_32a4b5c6d7e8f9g0h1j2k3m4", "550e8400-e29b-41d4-a716-446655440000",
	"shop@1.10.0", "120.0.6099.109", "logo@2x.png", "@ann", "DE89370400440532013002", "hotel 12345678", "100% & more \\ <b",
}

func TestPersonal(t *testing.T) {
	for text, want := range personalCases {
		if got := Personal(text); got != want {
			t.Errorf("Personal(%q) = %q, want %q", text, got, want)
		}
	}
	for _, text := range readable {
		if got := Personal(text); got != text {
			t.Errorf("Personal(%q) = %q, want it unchanged", text, got)
		}
	}
}

func seeded() *quick.Config { return &quick.Config{Rand: rand.New(rand.NewSource(1)), MaxCount: 500} }

func TestOneCheckDigitInTenMakesACard(t *testing.T) {
	property := func(body uint64) bool {
		cards := 0
		for check := range 10 {
			n := fmt.Sprintf("4%014d%d", body%1e14, check)
			spaced := url.QueryEscape(strings.Join([]string{n[:4], n[4:8], n[8:12], n[12:]}, " "))
			if Personal(n) == Card && Personal(spaced) == Card {
				cards++
			}
		}
		return cards == 1
	}
	if err := quick.Check(property, seeded()); err != nil {
		t.Error(err)
	}
}

func TestDatesAmountsAndAddressesStay(t *testing.T) {
	property := func(a, b, c, d uint8, port uint16, n uint32) bool {
		text := fmt.Sprintf("order %d of %02d.%02d.20%02d %02d:%02d for %d.%02d from %d.%d.%d.%d:%d, version %d.%d.%d",
			n, a%28+1, b%12+1, c%100, d%24, a%60, n, b%100, a, b, c, d, port, a, b, c)
		return Personal(text) == text
	}
	if err := quick.Check(property, seeded()); err != nil {
		t.Error(err)
	}
}

func TestValueCopies(t *testing.T) {
	given := map[string]any{"rows": []any{map[string]string{"to": "ann@example.com", "mobile": "4155552671", "order": "4155552671"}},
		"card": json.Number("4111111111111111"), "total": json.Number("12.50"), "paid": true}
	got, _ := json.Marshal(Value(given))
	if want := `{"card":"[card]","paid":true,"rows":[{"mobile":"[phone]","order":"4155552671","to":"[email]"}],"total":12.50}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if given["card"] != json.Number("4111111111111111") {
		t.Error("the original was changed")
	}
}

func TestHandler(t *testing.T) {
	var out bytes.Buffer
	log := slog.New(Handler(slog.NewTextHandler(&out, nil))).With("who", "ann@example.com").WithGroup("g")
	log.Info("for ann@example.com", "error", errors.New("card 4111111111111111"), slog.Group("h", "to", "+14155552671"), "order", 100234567)
	if want := `msg="for [email]" who=[email] g.error="card [card]" g.h.to=[phone] g.order=100234567`; !strings.Contains(out.String(), want) {
		t.Errorf("got %s, want %s", &out, want)
	}
}

func FuzzSpans(f *testing.F) {
	for text := range personalCases {
		f.Add(text, "pa%41ss &amp; word")
	}
	f.Fuzz(func(t *testing.T, text, password string) {
		r := New(map[string]string{"password": password})
		done := 0
		for _, span := range r.Spans(text) {
			if span.Start < done || span.End <= span.Start || span.End > len(text) {
				t.Fatalf("the span %v of %q is out of order or out of bounds", span, text)
			}
			done = span.End
		}
		if got := Personal(text + " ann@example.com"); strings.HasSuffix(got, "example.com") {
			t.Errorf("an address after %q stayed: %q", text, got)
		}
		if strings.TrimSpace(password) != "" && len(r.Spans(text+" "+password)) == 0 {
			t.Errorf("%q was not found after %q", password, text)
		}
	})
}
