package demo_test

import (
	"net/http"
	"testing"

	"github.com/clickwright/clickwright/internal/demo"
)

var (
	shipment = values{"purchase_order": "PO-1", "delivery_date": "2027-01-05", "carrier": "blx"}
	damage   = values{"damage_type": "d2", "units": "3", "amount": "99.9", "description": "Wet \"inside\"\r\n& out"}
)

func review(c *client) page {
	return c.get("/claims/new").submit("/claims/new/2", shipment).submit("/claims/new/3", damage)
}

func TestWizard(t *testing.T) {
	for _, tc := range []struct {
		name   string
		use    func(c *client)
		orders []string // of the claims that must be filed
	}{
		{"left at the review", func(c *client) { review(c).has(200, "Blue Line Express", "$99.90") }, nil},
		{"in order", func(c *client) { review(c).submit("/claims", nil).confirmed() }, []string{"PO-1"}},
		{"a link to the last step", func(c *client) {
			c.get("/claims/new/3").at("/claims/new").has(200, "first step")
		}, nil},
		{"steps skipped", func(c *client) {
			token := "csrf_token=" + c.get("/").find(`name="csrf_token" value="(\w+)"`)[0]
			c.do(http.MethodPost, "/claims/new/3", token).has(422, "Carrier is required")
			c.do(http.MethodPost, "/claims", token).has(422, "Carrier is required")
			c.do(http.MethodPost, "/claims/new/4", token).has(404)
		}, nil},
		{"a mistake mended", func(c *client) {
			c.get("/claims/new").submit("/claims/new/2", shipment).
				submit("/claims/new/3", damage.with(values{"units": "1.5"})).has(422, "whole number", `value="99.9"`).
				submit("/claims/new/3", damage).submit("/claims", nil).confirmed()
		}, []string{"PO-1"}},
		{"a hidden answer spoiled", func(c *client) {
			review(c).submit("/claims", values{"amount": "-1"}).has(422, "Amount claimed must be")
		}, nil},
		{"Back keeps a half-filled page", func(c *client) {
			review(c).submit("/claims/new/2", nil).has(200, `value="d2" selected`).
				submit("/claims/new/1", values{"units": "7"}).has(200, `value="PO-1"`).lacks("aria-invalid").
				submit("/claims/new/2", shipment).has(200, `value="7"`)
		}, nil},
		{"two tabs", func(c *client) {
			one := c.get("/claims/new").submit("/claims/new/2", shipment)
			two := c.get("/claims/new").submit("/claims/new/2", shipment.with(values{"purchase_order": "PO-2"}))
			one, two = one.submit("/claims/new/3", damage), two.submit("/claims/new/3", damage)
			two.submit("/claims", nil).confirmed()
			one.submit("/claims", nil).confirmed()
		}, []string{"PO-2", "PO-1"}},
		{"a second submit, and a third after a reload", func(c *client) {
			second := c.get("/claims/new").submit("/claims/new/2", shipment)
			last := second.submit("/claims/new/3", damage)
			reference := last.submit("/claims", nil).confirmed()
			for _, p := range []page{last, second.submit("/claims/new/3", damage)} {
				p.submit("/claims", nil).at("/claims/"+reference).has(200, "not filed again").lacks(`role="status"`)
			}
		}, []string{"PO-1"}},
		{"the back button, then other answers", func(c *client) {
			first := c.get("/claims/new")
			for _, order := range []string{"PO-1", "PO-2"} {
				first.submit("/claims/new/2", shipment.with(values{"purchase_order": order})).
					submit("/claims/new/3", damage).submit("/claims", nil).confirmed()
			}
		}, []string{"PO-1", "PO-2"}},
		{"the same answers from the start", func(c *client) {
			review(c).submit("/claims", nil).confirmed()
			review(c).submit("/claims", nil).confirmed()
		}, []string{"PO-1", "PO-1"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			inBothDesigns(t, func(t *testing.T, s site) {
				before := len(s.Claims(alder.ID))
				tc.use(s.signedIn(t, alder))
				filed := s.Claims(alder.ID)[before:]
				if len(filed) != len(tc.orders) {
					t.Fatalf("filed %+v, want claims for %v", filed, tc.orders)
				}
				for i, got := range filed {
					want := demo.Claim{
						Reference: got.Reference, PurchaseOrder: tc.orders[i], DeliveryDate: "2027-01-05",
						Carrier: "Blue Line Express", DamageType: "Water damage", Units: 3, Amount: 99.9,
						Description: "Wet \"inside\"\n& out", Status: "Submitted",
					}
					if got != want {
						t.Errorf("filed %+v, want %+v", got, want)
					}
				}
			})
		})
	}
}
