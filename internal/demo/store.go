package demo

import (
	"slices"
	"strconv"
	"sync"
)

// An Invoice is a bill that a tenant has sent.
type Invoice struct {
	Reference    string // issued by the portal, as in INV-204081
	Number       string // the vendor's own, which need not be unique
	CostCenter   string // the option's label
	Amount       float64
	DueDate      string // an ISO date
	EarlyPayment bool
	Notes        string
	Status       string
}

// A Claim asks to be paid for goods that arrived damaged.
type Claim struct {
	Reference     string // issued by the portal, as in CLM-7306
	PurchaseOrder string
	DeliveryDate  string // an ISO date
	Carrier       string // the option's label
	DamageType    string // the option's label
	Units         int
	Amount        float64
	Description   string
	Status        string
}

type store struct {
	invoices ledger[Invoice]
	claims   ledger[Claim]
}

func newStore() *store {
	return &store{
		invoices: ledger[Invoice]{prefix: "INV-", last: 204000, byTenant: map[string]*book[Invoice]{}},
		claims:   ledger[Claim]{prefix: "CLM-", last: 7300, byTenant: map[string]*book[Claim]{}},
	}
}

func (s *store) addInvoice(tenant string, inv Invoice) string {
	reference, _ := s.invoices.add(tenant, "", func(reference string) Invoice {
		inv.Reference = reference
		return inv
	})
	return reference
}

func (s *store) addClaim(tenant, key string, c Claim) (reference string, added bool) {
	return s.claims.add(tenant, key, func(reference string) Claim {
		c.Reference = reference
		return c
	})
}

// A ledger holds one kind of record. Every method takes the tenant, so no page
// can reach another tenant's records by forgetting a check.
type ledger[T any] struct {
	prefix string

	mu       sync.RWMutex
	last     int
	byTenant map[string]*book[T]
}

// A book is one tenant's part of a ledger.
type book[T any] struct {
	records []T
	index   map[string]int    // by reference
	keys    map[string]string // the reference that each key was given
}

// add stores the record that build makes for a fresh reference. A key that is
// not empty is used once: a repeat returns the first reference and adds nothing.
func (l *ledger[T]) add(tenant, key string, build func(reference string) T) (reference string, added bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	b := l.byTenant[tenant]
	if b == nil {
		b = &book[T]{index: map[string]int{}, keys: map[string]string{}}
		l.byTenant[tenant] = b
	}
	if first, ok := b.keys[key]; ok {
		return first, false
	}
	l.last++
	reference = l.prefix + strconv.Itoa(l.last)
	b.index[reference] = len(b.records)
	b.records = append(b.records, build(reference))
	if key != "" {
		b.keys[key] = reference
	}
	return reference, true
}

func (l *ledger[T]) get(tenant, reference string) (record T, ok bool) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if b := l.byTenant[tenant]; b != nil {
		if i, found := b.index[reference]; found {
			return b.records[i], true
		}
	}
	return record, false
}

// view returns the records, oldest first, for reading only. Records are never
// changed or removed, so it stays valid without the lock and costs no copy.
func (l *ledger[T]) view(tenant string) []T {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if b := l.byTenant[tenant]; b != nil {
		return slices.Clip(b.records)
	}
	return nil
}

func (l *ledger[T]) all(tenant string) []T { return slices.Clone(l.view(tenant)) }
