package rules

import "strings"

// longDelay is how many milliseconds a key or a button is held down before that is a sleep, and no long press.
const longDelay = 3000

func (r *reader) reportSleep(line int, what string) {
	r.report(Sleep, line, "%s waits for a time and not for the page: assert what should appear, as with toBeVisible", what)
}

// judgeTimer reads what a timer calls. It is a sleep if that ends a promise whatever the page shows.
func (r *reader) judgeTimer(n *node, args []*value) {
	delay, known := arg(args, 1).number()
	r.under(guard{kind: inCallback, reason: given("timer", observed)}, false, func() {
		r.timed = len(args) > 1 && (!known || delay > 0)
		r.apply(n, arg(args, 0), undefined(), args[min(2, len(args)):])
	})
}

func clock(text string) bool {
	return strings.Contains(text, "Date.now(") || strings.Contains(text, "call(Date)") || strings.Contains(text, "performance.now(")
}

// findSpin refuses a loop that does nothing but watch the clock.
func (r *reader) findSpin(loop *node, condition *value) {
	if clock(condition.text) && len(condition.locators) == 0 && !loop.kids[3].contains(func(n *node) bool { return n.kind == nCall }) {
		r.reportSleep(loop.line, "a loop that watches the clock")
	}
}
