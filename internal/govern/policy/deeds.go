package policy

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
)

var (
	deleting = strings.Fields(`delete del remove destroy erase purge trash wipe discard löschen entfernen supprimer effacer eliminar borrar
		elimina excluir verwijderen удалить 删除 削除`)
	paying = strings.Fields(`pay buy purchase checkout refund transfer donate withdraw remit charge bezahlen zahlen kaufen überweisen
		zahlungspflichtig payer acheter pagar comprar paga acquista betalen оплатить 支付 付款`)
	// payments pay only after one of making, or as the address of a write. Alone they name a page.
	payments = strings.Fields(`payment payout transfer refund charge funds money zahlung paiement pago`)
	making   = strings.Fields(`make send submit confirm authorize authorise complete schedule release approve process execute create issue`)
	// unpaid follow a word of paying in the name of something that moves no money.
	unpaid = strings.Fields(`order request requisition history method detail term date code slip stub period rate ownership ticket stock setting`)
	// selectors are the fields by which one address serves many operations.
	selectors = strings.Fields(`method action op operation do cmd command intent commit submit mode task query`)
)

// Deeds are what a connector does that is hard to undo. Each is the evidence for it, or empty.
type Deeds struct{ Deletes, Pays string }

// Any reports whether the connector deletes or pays.
func (d Deeds) Any() bool { return d != Deeds{} }

// String reads on from "the connector".
func (d Deeds) String() string {
	switch {
	case d.Pays == "":
		return "deletes (" + d.Deletes + ")"
	case d.Deletes == "":
		return "pays (" + d.Pays + ")"
	}
	return fmt.Sprintf("deletes (%s) and pays (%s)", d.Deletes, d.Pays)
}

// DeedsOf judges a connector by its operation's name, the controls that it uses up
// to its last write, and the method, address and constants of each write.
func DeedsOf(c *connector.Connector) (d Deeds) {
	if !c.Writes() {
		return d
	}
	steps := flatten(c.Steps)
	for steps[len(steps)-1].Write() == nil {
		steps = steps[:len(steps)-1]
	}
	for _, step := range steps {
		d.control(step)
		for i := range step.Requests {
			if step.Requests[i].Class == connector.Write {
				d.request(step, &step.Requests[i])
			}
		}
	}
	d.phrase(c.Operation, func() string { return "its operation is " + c.Operation })
	return d
}

func flatten(steps []connector.Step) (flat []*connector.Step) {
	for i := range steps {
		flat = append(append(flat, &steps[i]), flatten(steps[i].Steps)...)
	}
	return flat
}

func (d *Deeds) control(step *connector.Step) {
	t := step.Target
	if t == nil {
		return
	}
	evidence := func() string { return fmt.Sprintf("step %s uses %s", step.ID, t) }
	switch step.Do {
	case connector.Click, connector.Press, connector.Check:
		// An icon has no name, and is known by what the page's code calls it.
		d.phrase(cmp.Or(t.Name, t.Label, t.TestID, t.ID, t.CSS, t.Selector), evidence)
	case connector.Select:
		// An option such as "Bank transfer" says how something is paid, and pays nothing.
		if all := words(fixed(step.Value)); len(all) > 0 && slices.Contains(deleting, all[0]) {
			d.Deletes = cmp.Or(d.Deletes, fmt.Sprintf("step %s chooses %q", step.ID, step.Value))
		}
	default:
	}
}

func (d *Deeds) request(step *connector.Step, r *connector.Request) {
	evidence := func() string { return fmt.Sprintf("step %s sends %s %s", step.ID, r.Method, r.URL) }
	if r.Method == http.MethodDelete && d.Deletes == "" {
		d.Deletes = evidence()
	}
	path := r.URL
	if address, err := url.Parse(r.URL); err == nil {
		path = address.Path // a host named pay.example serves other things too
	}
	d.phrase(path, evidence)
	if all := words(path); len(all) > 0 && among(payments, all[len(all)-1]) && d.Pays == "" {
		d.Pays = evidence()
	}
	for _, field := range r.Fields {
		name := words(field.Name)
		if field.From != connector.FromConstant || len(name) == 0 {
			continue
		}
		evidence := func() string { return fmt.Sprintf("step %s sends the field %s", step.ID, field.Name) }
		switch {
		case slices.Contains(selectors, name[0]):
			// Past its first call, a GraphQL mutation only lists what it wants back.
			head, rest, _ := strings.Cut(field.Value, "{")
			call, _, _ := strings.Cut(rest, "(")
			d.phrase(head+" "+call, evidence)
		case len(name) == 1 && !slices.Contains([]string{"", "0", "false", "no", "off", "null"}, strings.ToLower(field.Value)):
			d.phrase(field.Name, evidence) // a button's own name
		}
	}
}

func (d *Deeds) phrase(text string, evidence func() string) {
	all := words(fixed(text))
	for i, word := range all {
		if d.Deletes == "" && slices.Contains(deleting, word) && (word != "del" || i == len(all)-1) { // del is also Spanish for "of the"
			d.Deletes = evidence()
		}
		made := among(payments, word) && slices.ContainsFunc(all[:i], func(w string) bool { return slices.Contains(making, w) })
		if d.Pays == "" && (made || slices.Contains(paying, word)) && (i+1 == len(all) || !namesOther(word, all[i+1])) {
			d.Pays = evidence()
		}
	}
}

// namesOther tells "purchase order" and "pay period" from "pay order".
func namesOther(word, next string) bool {
	return among(unpaid, next) && (word == "purchase" || !strings.HasPrefix(next, "order"))
}

// fixed drops a template's placeholders, whose names say nothing of the control.
func fixed(template string) string {
	if !strings.Contains(template, "{{") {
		return template
	}
	return connector.Values{}.Render(template)
}
