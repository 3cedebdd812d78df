package demo

import (
	"bytes"
	"embed"
	"fmt"
	"strconv"
)

//go:embed lessons
var lessons embed.FS

// Lesson returns a YAML lesson for the portal at baseURL, in its classic design,
// or nil if there is none of that name. The names are "submit-invoice",
// "find-invoices" and "file-claim". A lesson's id is "demo-" and its name, and
// its account is "demo", which needs the username and password of a [Tenant].
func Lesson(name, baseURL string) []byte {
	text, err := lessons.ReadFile("lessons/" + name + ".yaml")
	if err != nil {
		return nil
	}
	// Go's quoting is also YAML's.
	return bytes.Replace(text, []byte("BASE_URL"), []byte(strconv.Quote(baseURL)), 1)
}

// searches each find seeded invoices of both tenants.
var searches = []string{"Facilities", "Paid", "Fleet", "Approved", "Retail Stores", "Disputed", "Head Office", "delivered"}

// Inputs returns valid inputs for a call to the named lesson, for either tenant,
// or nil if there is no such lesson. They differ from the lesson's examples and
// for each n, and no amount is large enough for the default policy to hold.
//
// For "find-invoices", n from 0 to 7 finds seeded invoices. Any other n searches
// for the invoice number that "submit-invoice" has for the same n.
func Inputs(name string, n int) map[string]any {
	cycle := func(length int) int { return (n%length + length) % length }
	// The lessons use each list's first option.
	other := func(options []option) string { return options[1+cycle(len(options)-1)].Label }
	// The lessons' amounts are over 400, and their dates are in 2027.
	amount, date := float64(2025+cycle(37_000)*137%37_000)/100, day(2028, cycle(365))
	// The last letter keeps one number from being part of another in a search.
	number := fmt.Sprintf("CW-%06d-A", n)

	switch name {
	case "submit-invoice":
		return map[string]any{
			"invoice_number": number,
			"cost_center":    other(costCenters),
			"amount":         amount,
			"due_date":       date,
			"notes":          fmt.Sprintf("Restock of aisle supplies, batch %d.", n),
			"early_payment":  n%2 == 0,
		}
	case "find-invoices":
		if n >= 0 && n < len(searches) {
			return map[string]any{"query": searches[n]}
		}
		return map[string]any{"query": number}
	case "file-claim":
		return map[string]any{
			"purchase_order": fmt.Sprintf("PO-9%06d", n),
			"delivery_date":  date,
			"carrier":        other(carriers),
			"damage_type":    other(damageTypes),
			"units":          20 + cycle(80),
			"amount":         amount,
			"description":    fmt.Sprintf("Cartons in lot %d could not be used.", n),
		}
	default:
		return nil
	}
}
