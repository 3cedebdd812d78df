package demo

import (
	"fmt"
	"time"
)

// seeds describe each tenant's history, in the order of [Tenants]. Nothing in it
// depends on the clock or on chance, so every portal starts the same.
var seeds = []struct {
	prefix           string
	invoices, claims int
	goods            []string
}{
	{"AF", 57, 3, []string{"Nitrile gloves", "Steel shelving", "Printer toner", "Safety signs", "LED panels", "Hand trucks", "First aid kits"}},
	{"BW", 23, 2, []string{"Corrugated boxes", "Stretch film", "Packing tape", "Foam inserts"}},
}

func seed(s *store) {
	for t, history := range seeds {
		tenant := Tenants[t].ID
		for i := range history.invoices {
			s.addInvoice(tenant, Invoice{
				Number:       fmt.Sprintf("%s-%d", history.prefix, 3100+i),
				CostCenter:   costCenters[(i+t)%len(costCenters)].Label,
				Amount:       float64(6500+(i*i*7919+i*31337+t*52711)%340000/5*5) / 100,
				DueDate:      day(2026, 11+5*i),
				EarlyPayment: i%4 == 1,
				Notes:        history.goods[i%len(history.goods)] + ", delivered in full.",
				Status:       seededStatus(history.invoices - i),
			})
		}
		for i := range history.claims {
			s.addClaim(tenant, "", Claim{
				PurchaseOrder: fmt.Sprintf("PO-%d", 48210+137*i+1000*t),
				DeliveryDate:  day(2026, 40+53*i+9*t),
				Carrier:       carriers[(i+t)%len(carriers)].Label,
				DamageType:    damageTypes[(i+t)%len(damageTypes)].Label,
				Units:         4 + 5*i + t,
				Amount:        float64(12840+17325*i+3100*t) / 100,
				Description:   history.goods[i] + " could not be used on arrival.",
				Status:        seededStatus(5 * (history.claims - i)),
			})
		}
	}
}

// seededStatus gives older records time to have been settled. The newest has age 1.
func seededStatus(age int) string {
	switch {
	case age <= 2:
		return statusSubmitted
	case age%13 == 6:
		return "Disputed"
	case age <= 7:
		return "Approved"
	default:
		return "Paid"
	}
}

// day returns the ISO date that is n days after the start of year.
func day(year, n int) string {
	return time.Date(year, time.January, 1+n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}
