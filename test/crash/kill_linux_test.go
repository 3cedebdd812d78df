package crash

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/clickwright/clickwright/internal/run"
)

func setting(t *testing.T, name string, usual int) int {
	text := os.Getenv(name)
	if text == "" {
		return usual
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 {
		t.Fatalf("%s is %q, and must be a whole number from 1", name, text)
	}
	return number
}

func TestKilledServerNeverWritesTwiceOrAnswersWrongly(t *testing.T) {
	kills, seed := setting(t, "CLICKWRIGHT_CRASH_KILLS", 15), setting(t, "CLICKWRIGHT_CRASH_SEED", 1)
	x := &trial{t: t, site: startSite(t), server: startServer(t), last: map[string]run.Answer{}, answers: map[string]int{}}
	x.server.addAccount(x.site, teacher)
	x.server.teach(x.site.lesson("place", "taught-plain", placeOrder))
	x.server.teach(x.site.lesson("find", "taught-plain", findOrders))
	x.server.teach(x.site.lesson("place-checked", "taught-checked", placeOrder+lookup+"  absent_after: 1\n"))
	if len(x.server.browsers()) == 0 {
		t.Fatal("the browser's processes cannot be found, so one that outlives the server would not be")
	}
	// An account serves one call at a time, so each caller has its own.
	for _, o := range []order{
		{connector: "place", account: "wire-a", lane: run.Wire},
		{connector: "place", account: "wire-b", lane: run.Wire},
		{connector: "place-checked", account: "checked", lane: run.Wire},
		{connector: "place", account: "browser-a", lane: run.Browser},
	} {
		x.server.addAccount(x.site, o.account)
		x.callers = append(x.callers, &caller{order: o})
	}

	began, random := time.Now(), rand.New(rand.NewPCG(uint64(seed), 0))
	for len(x.kills) < kills && !t.Failed() {
		x.killOnce(takeAim(random))
		x.server.start()
	}
	each := time.Since(began) / time.Duration(len(x.kills))
	x.callUntil(func(c *caller) bool { return !c.open })
	inWindow := x.audit()

	var tally []string
	for _, kind := range slices.Sorted(maps.Keys(x.answers)) {
		tally = append(tally, fmt.Sprintf("  %-40s %d", kind, x.answers[kind]))
	}
	t.Logf("seed %d: %d kills (%v each), %d of them between \"about to send\" and the answer\n%d calls with %d keys, %d cut off; the site has %d writes\n%s",
		seed, len(x.kills), each.Round(time.Millisecond), inWindow, x.calls, len(x.last), x.cut, len(x.site.labels()), strings.Join(tally, "\n"))
	if kills >= 10 && inWindow == 0 {
		t.Error("no kill came while a write was on its way, so nothing was shown")
	}
}

// A trial is the state of the test across the server's lives.
type trial struct {
	t       *testing.T
	site    *site
	server  *server
	callers []*caller
	kills   []time.Time
	dying   atomic.Bool

	mu         sync.Mutex
	calls, cut int
	last       map[string]run.Answer // by key
	answers    map[string]int        // by lane and status
}

// A caller places one order after another. It repeats a key until the answer is ok or unknown.
type caller struct {
	order
	count int
	open  bool // the order needs repeating
}

// An aim is when to kill: some time after a lane's call has reached a moment, or after the start if there is no moment.
type aim struct {
	lane  run.Lane
	at    moment
	skip  int32 // how many calls pass that moment first
	delay time.Duration
}

func takeAim(random *rand.Rand) aim {
	within := func(d time.Duration) time.Duration { return time.Duration(random.Int64N(int64(d))) }
	if random.IntN(6) == 0 {
		return aim{delay: within(500 * time.Millisecond)}
	}
	moments := []moment{atForm, atForm, atArrival, atStored, atReceipt}
	a := aim{lane: run.Wire, at: moments[random.IntN(len(moments))], skip: random.Int32N(12), delay: within(maxLatency)}
	if random.IntN(2) == 0 {
		a.lane, a.skip = run.Browser, random.Int32N(2)
		// A browser takes this long to fill the form in, or to read the receipt.
		if a.at == atForm || a.at == atReceipt {
			a.delay = within(120 * time.Millisecond)
		}
	}
	return a
}

func (x *trial) killOnce(a aim) {
	reached := make(chan struct{})
	var passed atomic.Int32
	x.site.on(func(at moment, user string) {
		if at == a.at && strings.HasPrefix(user, string(a.lane)) && passed.Add(1) == a.skip+1 {
			close(reached)
		}
	})
	var calling sync.WaitGroup
	calling.Go(func() { x.callUntil(func(*caller) bool { return x.dying.Load() }) })
	if a.at != "" {
		select {
		case <-reached:
		case <-time.After(patience):
			x.t.Errorf("no call on the %s lane reached the %s; the answers so far: %v", a.lane, a.at, x.tally())
		}
	}
	time.Sleep(a.delay)
	x.dying.Store(true)
	x.server.kill()
	x.kills = append(x.kills, time.Now())
	calling.Wait()
	x.dying.Store(false)
}

func (x *trial) tally() map[string]int {
	x.mu.Lock()
	defer x.mu.Unlock()
	return maps.Clone(x.answers)
}

func (x *trial) callUntil(done func(*caller) bool) {
	var all sync.WaitGroup
	for _, c := range x.callers {
		all.Go(func() {
			for !done(c) && !x.t.Failed() {
				x.callOnce(c)
			}
		})
	}
	all.Wait()
}

func (x *trial) callOnce(c *caller) {
	repeated := c.open
	if !repeated {
		c.count++
		c.label, c.open = fmt.Sprintf("%s-%d", c.account, c.count), true
	}
	answer, err := x.server.call(x.t.Context(), c.order)
	x.mu.Lock()
	defer x.mu.Unlock()
	x.calls++
	if err != nil {
		if x.cut++; !x.dying.Load() {
			x.t.Errorf("%s: a live server gave no answer: %v", c.label, err)
		}
		return
	}
	stored := x.site.references(c.label)
	if how := contradiction(answer, stored); how != "" {
		x.t.Errorf("%s: %s: %v, answered as %+v", c.label, how, stored, answer)
	}
	// The site is healthy, so only a kill may keep a call from succeeding.
	if answer.Status != run.OK && !repeated || answer.Wrote == run.No && answer.Settled == nil {
		x.t.Errorf("%s: nothing was in its way, and it was answered as %+v", c.label, answer)
	}
	kind := fmt.Sprintf("%s %s", c.lane, answer.Status)
	if repeated {
		kind += ", repeated"
	}
	if answer.Settled != nil {
		kind += ", looked up"
	}
	x.answers[kind]++
	x.last[c.label], c.open = answer, answer.Wrote == run.No
}

// audit holds every key's answer and every stored run against the site as it
// is in the end. It returns how many kills caught a write on its way.
func (x *trial) audit() int {
	stored := map[string][]string{}
	for i, label := range x.site.labels() {
		stored[label] = append(stored[label], "ORD-"+strconv.Itoa(i+1))
		if _, called := x.last[label]; !called && !strings.HasPrefix(label, "taught-") {
			x.t.Errorf("the site has the write %q, which no answer accounts for", label)
		}
	}
	keyOf := map[string]string{}
	for key, answer := range x.last {
		if how := contradiction(answer, stored[key]); how != "" {
			x.t.Errorf("%s: %s: %v, answered as %+v", key, how, stored[key], answer)
		}
		keyOf[answer.RunID] = key
	}
	caught := map[int]bool{}
	for _, r := range x.server.runs() {
		if r.Kind != run.Call || !strings.HasPrefix(r.Connector, "place") {
			continue
		}
		// A run that wrote and says that it did not has freed its key, whose repeat then shows as a second write.
		key, answered := keyOf[r.ID]
		delete(keyOf, r.ID)
		switch {
		case r.Answer == nil:
			x.t.Errorf("the run %s never ended", r.ID)
			continue
		case answered && (r.Status != x.last[key].Status || r.Wrote != x.last[key].Wrote):
			x.t.Errorf("%s: stored as %s, wrote %s, and answered as %+v", key, r.Status, r.Wrote, x.last[key])
		case !answered && (r.Wrote != run.No || r.Status == run.OK):
			x.t.Errorf("the run %s is %s, wrote %s, and its key went to another run", r.ID, r.Status, r.Wrote)
		}
		if r.Status == run.Unknown || r.Answer.Settled != nil {
			kill, _ := slices.BinarySearchFunc(x.kills, r.Started, time.Time.Compare)
			caught[kill] = true
		}
		if r.Status == run.Unknown {
			if shown := r.Answer.Request; shown == nil || !slices.Contains(shown.Fields, run.RequestField{Name: "label", Value: key}) {
				x.t.Errorf("%s: its unknown run shows the request %+v", key, shown)
			}
			lane := run.Wire
			if strings.HasPrefix(r.Account, string(run.Browser)) {
				lane = run.Browser
			}
			x.answers[fmt.Sprintf("%s unknown, and the site has %d", lane, len(stored[key]))]++
		}
	}
	for id, key := range keyOf {
		x.t.Errorf("%s: its run %s is not listed", key, id)
	}
	return len(caught)
}
