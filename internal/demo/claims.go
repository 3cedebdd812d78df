package demo

import (
	"net/http"
	"strconv"
)

func (p *Portal) listClaims(v *visit) {
	list := paginate(v.r.URL, "", p.store.claims.view(v.tenant.ID), func(Claim) bool { return true })
	v.render(http.StatusOK, "claims", "Damage claims", list)
}

func (p *Portal) showClaim(v *visit) {
	c, ok := p.store.claims.get(v.tenant.ID, v.r.PathValue("reference"))
	if !ok {
		v.notFound()
		return
	}
	v.showRecord(recordPage{Kind: "Claim", Reference: c.Reference, Status: c.Status, Facts: claimFacts(v.design, c)})
}

func claimFacts(d *design, c Claim) []fact {
	return []fact{
		{d.word("Purchase order"), c.PurchaseOrder},
		{d.word("Delivery date"), c.DeliveryDate},
		{d.word("Carrier"), c.Carrier},
		{d.word("Type of damage"), c.DamageType},
		{d.word("Units damaged"), strconv.Itoa(c.Units)},
		{d.word("Amount claimed"), money(c.Amount)},
		{d.word("Description"), c.Description},
	}
}
