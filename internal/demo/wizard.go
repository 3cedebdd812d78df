package demo

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strconv"
)

var carriers = []option{
	{"nsf", "Northstar Freight"},
	{"blx", "Blue Line Express"},
	{"cst", "Coastal Haulage"},
	{"rdg", "Ridgeway Couriers"},
}

var damageTypes = []option{
	{"d1", "Crushed"},
	{"d2", "Water damage"},
	{"d3", "Broken seal"},
	{"d4", "Punctured"},
}

// wizardSteps are the pages of a claim. The server keeps no draft: each page
// carries the other pages' answers in hidden fields, so tabs, reloads and the
// back button have no shared state to disagree about.
var wizardSteps = []struct {
	name   string
	fields []field
}{
	{"Shipment", []field{
		{Name: "purchase_order", Label: "Purchase order", Kind: kindText, Required: true, Max: 40, Hint: "From the packing slip."},
		{Name: "delivery_date", Label: "Delivery date", Kind: kindDate, Required: true, Hint: "When the goods reached the dock."},
		{Name: "carrier", Label: "Carrier", Kind: kindSelect, Required: true, Options: carriers},
	}},
	{"Damage", []field{
		{Name: "damage_type", Label: "Type of damage", Kind: kindSelect, Required: true, Options: damageTypes},
		{Name: "units", Label: "Units damaged", Kind: kindCount, Required: true, Max: 9999},
		{Name: "amount", Label: "Amount claimed", Kind: kindMoney, Required: true, Max: 50_000, Hint: "In US dollars."},
		{Name: "description", Label: "Description", Kind: kindTextarea, Required: true, Max: 500, Hint: "Up to 500 characters."},
	}},
	{"Review", nil},
}

type wizardPage struct {
	Step, Previous, Next int // from 1; zero where there is none
	Progress             []wizardStop
	Name                 string
	Filing               string // names this pass through the wizard
	Form, Hidden         form
	Review               []fact
	Restarted            bool
}

type wizardStop struct {
	Number        int
	Name          string
	Done, Current bool
}

// answers holds a form for each of wizardSteps.
type answers []form

func readAnswers(v *visit) answers {
	a := make(answers, len(wizardSteps))
	for i, step := range wizardSteps {
		a[i] = v.design.fill(step.fields, v.r.PostForm)
	}
	return a
}

// firstInvalid returns the first step before step that needs mending, or zero.
func (a answers) firstInvalid(step int) int {
	return 1 + slices.IndexFunc(a[:step-1], func(f form) bool { return !f.validate() })
}

func (a answers) claim() Claim {
	f := slices.Concat(a...)
	return Claim{
		PurchaseOrder: f.Get("purchase_order").Value,
		DeliveryDate:  f.Get("delivery_date").Value,
		Carrier:       f.Get("carrier").choice(),
		DamageType:    f.Get("damage_type").choice(),
		Units:         int(f.Get("units").number()),
		Amount:        f.Get("amount").number(),
		Description:   f.Get("description").Value,
		Status:        statusSubmitted,
	}
}

func startWizard(v *visit) { v.renderWizard(http.StatusOK, 1, readAnswers(v)) }

// restartWizard answers a link into the middle, which brings no answers along.
func restartWizard(v *visit) { v.redirect("/claims/new?restarted=1") }

// moveWizard serves both Next and Back. It checks only the steps before the one
// asked for, so a half-filled page can be left backwards.
func moveWizard(v *visit) {
	step, err := strconv.Atoi(v.r.PathValue("step"))
	if err != nil || step < 1 || step > len(wizardSteps) {
		v.notFound()
		return
	}
	a := readAnswers(v)
	if bad := a.firstInvalid(step); bad != 0 {
		v.renderWizard(http.StatusUnprocessableEntity, bad, a)
		return
	}
	v.renderWizard(http.StatusOK, step, a)
}

func (p *Portal) submitClaim(v *visit) {
	a := readAnswers(v)
	if bad := a.firstInvalid(len(wizardSteps)); bad != 0 {
		v.renderWizard(http.StatusUnprocessableEntity, bad, a)
		return
	}
	claim, key := a.claim(), ""
	// The answers are part of the key, since someone who goes back and changes
	// them means to file another claim.
	if filing := v.r.PostForm.Get("filing"); filing != "" {
		key = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %#v", filing, claim)))
	}
	reference, added := p.store.addClaim(v.tenant.ID, key, claim)
	outcome := outcomeRepeated
	if added {
		outcome = outcomeSubmitted
	}
	v.redirectToRecord("claims", reference, outcome)
}

func (v *visit) renderWizard(status, step int, a answers) {
	w := wizardPage{
		Step: step, Previous: step - 1, Name: wizardSteps[step-1].name, Form: a[step-1],
		Filing: v.r.PostForm.Get("filing"), Restarted: v.r.URL.Query().Has("restarted"),
	}
	if w.Filing == "" {
		w.Filing = rand.Text()
	}
	if step < len(wizardSteps) {
		w.Next = step + 1
	} else {
		w.Review = claimFacts(v.design, a.claim())
	}
	for i, f := range a {
		number := i + 1
		w.Progress = append(w.Progress, wizardStop{number, wizardSteps[i].name, number < step, number == step})
		for _, c := range f {
			if number != step && c.Value != "" {
				w.Hidden = append(w.Hidden, c)
			}
		}
	}
	v.render(status, "wizard", v.design.word("File a damage claim"), w)
}
