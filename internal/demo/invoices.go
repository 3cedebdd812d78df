package demo

import (
	"net/http"
	"slices"
	"strings"
)

var costCenters = []option{
	{"4100", "Warehouse"},
	{"4200", "Facilities"},
	{"4300", "Fleet"},
	{"5100", "Retail Stores"},
	{"6100", "Head Office"},
}

var invoiceFields = []field{
	{Name: "number", Label: "Invoice number", Kind: kindText, Required: true, Max: 40, Hint: "As printed on your own document."},
	{Name: "cost_center", Label: "Cost center", Kind: kindSelect, Required: true, Options: costCenters, Hint: "The team that placed the order."},
	{Name: "amount", Label: "Amount", Kind: kindMoney, Required: true, Max: 250_000, Hint: "In US dollars, tax included."},
	{Name: "due_date", Label: "Due date", Kind: kindDate, Required: true, Hint: "Our usual terms are 30 days."},
	{Name: "notes", Label: "Notes", Kind: kindTextarea, Max: 500, Hint: "Optional. Up to 500 characters."},
	{Name: "early_payment", Label: "Request early payment", Kind: kindCheckbox},
}

func (p *Portal) listInvoices(v *visit) {
	query := strings.TrimSpace(v.r.URL.Query().Get("q"))
	wanted := strings.ToLower(query)
	holds := func(text string) bool { return strings.Contains(strings.ToLower(text), wanted) }
	list := paginate(v.r.URL, query, p.store.invoices.view(v.tenant.ID), func(inv Invoice) bool {
		return wanted == "" || slices.ContainsFunc([]string{inv.Reference, inv.Number, inv.CostCenter, inv.Status, inv.Notes}, holds)
	})
	v.render(http.StatusOK, "invoices", "Invoices", list)
}

func (p *Portal) showInvoice(v *visit) {
	inv, ok := p.store.invoices.get(v.tenant.ID, v.r.PathValue("reference"))
	if !ok {
		v.notFound()
		return
	}
	early := "Not requested"
	if inv.EarlyPayment {
		early = "Requested"
	}
	word := v.design.word
	v.showRecord(recordPage{Kind: "Invoice", Reference: inv.Reference, Status: inv.Status, Facts: []fact{
		{word("Invoice number"), inv.Number},
		{word("Cost center"), inv.CostCenter},
		{word("Amount"), money(inv.Amount)},
		{word("Due date"), inv.DueDate},
		{word("Early payment"), early},
		{word("Notes"), inv.Notes},
	}})
}

func showInvoiceForm(v *visit) { v.renderInvoiceForm(http.StatusOK, v.design.fill(invoiceFields, nil)) }

func (v *visit) renderInvoiceForm(status int, f form) {
	v.render(status, "invoice-form", v.design.word("New invoice"), f)
}

// submitInvoice stores a repeat as another invoice, on purpose: a portal that
// forgave a second write would hide it from the tests that look for one.
func (p *Portal) submitInvoice(v *visit) {
	f := v.design.fill(invoiceFields, v.r.PostForm)
	if !f.validate() {
		v.renderInvoiceForm(http.StatusUnprocessableEntity, f)
		return
	}
	reference := p.store.addInvoice(v.tenant.ID, Invoice{
		Number:       f.Get("number").Value,
		CostCenter:   f.Get("cost_center").choice(),
		Amount:       f.Get("amount").number(),
		DueDate:      f.Get("due_date").Value,
		EarlyPayment: f.Get("early_payment").Value == checked,
		Notes:        f.Get("notes").Value,
		Status:       statusSubmitted,
	})
	v.redirectToRecord("invoices", reference, outcomeSubmitted)
}
