package app

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

// A Peer is where a request came from.
type Peer struct {
	// Address is that of the connection, with its port, and ForwardedFor has each X-Forwarded-For header.
	Address      string
	ForwardedFor []string
}

// network returns what a visitor is counted by. Each proxy adds the address that it saw, so the last that no known proxy has is
// the first that the visitor could not choose. One subscriber has a whole range of IPv6 addresses.
func (p Peer) network(proxies []string) string {
	var from netip.Addr
	for _, hop := range slices.Backward(strings.Split(strings.Join(append(slices.Clip(p.ForwardedFor), p.Address), ","), ",")) {
		hop = strings.TrimSpace(hop)
		ip, err := netip.ParseAddr(hop)
		if withPort, portErr := netip.ParseAddrPort(hop); portErr == nil {
			ip = withPort.Addr()
		} else if err != nil {
			break
		}
		from = ip.Unmap().WithZone("")
		if !slices.ContainsFunc(proxies, func(proxy string) bool { return proxyRange(proxy).Contains(from) }) {
			break
		}
	}
	if from.Is6() {
		return netip.PrefixFrom(from, 56).Masked().String()
	}
	return from.String()
}

// A door is one visitor's way in, under the settings of that moment.
type door struct {
	VisitorSettings
	app *App
	// visitor stands for the address, which is not stored.
	visitor     string
	minute, day []store.Allowance
}

func (a *App) doorFor(ctx context.Context, peer Peer) (*door, error) {
	settings, err := a.visitorSettings(ctx)
	d := &door{VisitorSettings: settings, app: a, visitor: a.box.Digest([]byte("visitor " + peer.network(settings.Proxies)))}
	pair := func(period string, length time.Duration, each, all int) []store.Allowance {
		ends := time.Now().Add(length)
		return []store.Allowance{{Name: period + "/" + d.visitor, Most: int64(each), Ends: ends}, {Name: period, Most: int64(all), Ends: ends}}
	}
	d.minute, d.day = pair("minute", time.Minute, d.PerMinute, d.AllPerMinute), pair("day", 24*time.Hour, d.PerDay, d.AllPerDay)
	return d, err
}

// shut returns why the visitor cannot begin now, and uses nothing up.
func (d *door) shut(ctx context.Context) error {
	if !d.Open {
		return &run.Failure{Status: run.Blocked, Message: "this server does not write tests for visitors: sign in, or ask its administrator", Complete: true}
	}
	all := slices.Concat(d.minute, d.day)
	short, err := d.app.store.Shortages(ctx, visitorScope, time.Now(), all)
	if err != nil {
		return err
	}
	return usedUp(all, short)
}

func (d *door) spend(ctx context.Context, allowances []store.Allowance) error {
	short, err := d.app.store.Spend(ctx, visitorScope, time.Now(), allowances)
	if err != nil {
		return err
	}
	return usedUp(allowances, short)
}

func usedUp(allowances []store.Allowance, short []store.Shortage) error {
	if len(short) == 0 {
		return nil
	}
	longest := slices.MaxFunc(short, func(a, b store.Shortage) int { return a.Ends.Compare(b.Ends) })
	allowance, whose := allowances[longest.Index], "all visitors together"
	period, _, own := strings.Cut(allowance.Name, "/")
	if own {
		whose = "each visitor"
	}
	return &run.Failure{
		Status: run.Busy, RetryAfter: time.Until(longest.Ends), Complete: true,
		Message: fmt.Sprintf("the allowance for %s, %d a %s, is used up: try again later", whose, allowance.Most, period),
	}
}

// seat takes one of the places that all servers share. A visitor has one at a time.
func (d *door) seat(ctx context.Context) (release func(), err error) {
	busy := &run.Failure{Status: run.Busy, Message: "your last test is still being written: wait for it to end", RetryAfter: 30 * time.Second, Complete: true}
	own, ok, err := d.app.store.Acquire(ctx, visitorScope, "visitor/"+d.visitor)
	for number := 0; ok && err == nil && number < d.AtOnce; number++ {
		var seat func()
		var taken bool
		if seat, taken, err = d.app.store.Acquire(ctx, visitorScope, "seat/"+strconv.Itoa(number)); taken {
			return func() { seat(); own() }, nil
		}
		busy.Message = "other visitors' tests are being written: try again in a minute"
	}
	if own(); err != nil {
		return nil, err
	}
	return nil, busy
}
