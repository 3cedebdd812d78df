// Package policy decides whether a call goes ahead, waits for a person, or is blocked.
//
// [Parse] checks a file of rules in CEL, and [Policy.Decide] applies it. The
// first rule that matches gives the file's verdict. The defaults are then
// applied too, and the strictest verdict wins. A rule that cannot be evaluated
// holds or blocks, and never allows.
package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

// An Effect is what becomes of a call.
type Effect string

// The effects.
const (
	Allow Effect = "allow"
	Hold  Effect = "hold"
	Block Effect = "block"
)

// effects are in the order of their strictness.
var effects = []Effect{Allow, Hold, Block}

// The names of the defaults.
const (
	LargeAmount   = "large-amount"
	DeletesOrPays = "deletes-or-pays"
	Instruction   = "instruction"
)

var defaultNames = []string{LargeAmount, DeletesOrPays, Instruction}

// A Policy is a checked file. It is safe for concurrent use.
type Policy struct {
	// Expiry is how long a held call waits for its decision.
	Expiry time.Duration

	rules []rule
	zone  *time.Location
	large float64
	off   []string // the defaults that the file switches off
}

// Default returns the policy of an installation with no file.
func Default() *Policy { return &Policy{Expiry: 72 * time.Hour, zone: time.UTC, large: 1000} }

// Rules returns how many rules the file has.
func (p *Policy) Rules() int { return len(p.rules) }

// A Call is what is decided on.
type Call struct {
	Connector *connector.Connector
	// Values are the inputs as [connector.Connector.Bind] gave them.
	Values  connector.Values
	Account string
	Caller  run.Principal
	Time    time.Time
	// Lesson says that the connector is only the outline of one to be taught, and so must be taken to write.
	Lesson bool
	// Allowed says that an administrator has allowed this version to delete or pay.
	Allowed bool
}

// A Decision is an effect, with how it was reached.
type Decision struct {
	Effect Effect `json:"effect" enum:"allow,hold,block"`
	// Findings has one entry for each rule of the file, and then for each default.
	Findings []Finding `json:"findings"`
}

// A Finding is what one rule made of a call.
type Finding struct {
	Rule   string `json:"rule"`
	Line   int    `json:"line,omitempty" doc:"In the policy file. A default has none."`
	Effect Effect `json:"effect,omitempty" doc:"Absent where the rule did not apply."`
	// Why never repeats an input's value, so it is fit for a log or a webhook.
	Why   string `json:"why"`
	Error string `json:"error,omitempty" doc:"Why the rule could not be evaluated. It may quote an input."`
}

func (d *Decision) add(f Finding) {
	d.Findings = append(d.Findings, f)
	if slices.Index(effects, f.Effect) > slices.Index(effects, d.Effect) {
		d.Effect = f.Effect
	}
}

// Reason says which rules gave the decision its effect, and why.
func (d Decision) Reason() string {
	var reasons []string
	for _, f := range d.Findings {
		if f.Effect == d.Effect {
			reasons = append(reasons, fmt.Sprintf("%s (rule %s)", f.Why, f.Rule))
		}
	}
	return strings.Join(reasons, "; ")
}

// facts are what rules and defaults read of a call, worked out once.
type facts struct {
	Call
	inputs      map[string]any
	writes      bool
	deeds       Deeds
	amount      float64
	amountIn    string // the input or field that holds it
	instruction string // the first input that holds one
}

// Decide applies the file's rules, and then the defaults.
func (p *Policy) Decide(call Call) Decision {
	f := &facts{Call: call, writes: call.Lesson || call.Connector.Writes(), deeds: DeedsOf(call.Connector)}
	f.inputs = f.object(&call.Connector.Inputs, "", 0)
	f.fixedAmounts(call.Connector.Steps)

	d := Decision{Effect: Allow}
	matched := p.applyRules(&d, f)
	for _, name := range defaultNames {
		found := p.applyDefault(name, f)
		switch {
		case slices.Contains(p.off, name):
			found = Finding{Why: "the file switches it off"}
		case found.Effect != "" && matched != nil && slices.Contains(matched.despite, name):
			found = Finding{Why: fmt.Sprintf("%s, but the rule %s sets this default aside", found.Why, matched.name)}
		}
		found.Rule = name
		d.add(found)
	}
	return d
}

// applyRules returns the rule that matched, if any. It goes on past one that fails, so that a later block still counts.
func (p *Policy) applyRules(d *Decision, f *facts) (matched *rule) {
	if len(p.rules) == 0 {
		return nil
	}
	values := f.variables(p.zone)
	for i := range p.rules {
		r := &p.rules[i]
		found := Finding{Rule: r.name, Line: r.line, Why: "an earlier rule matched"}
		if matched != nil {
			d.add(found)
			continue
		}
		switch yes, err := r.matches(values); {
		case err != nil:
			found.Effect, found.Error = Hold, err.Error()
			found.Why = "the rule could not be evaluated for this call, as `clickwright policy test` explains"
			if r.then == Block {
				found.Effect = Block
			}
		case yes:
			matched, found.Effect, found.Why = r, r.then, r.message
		default:
			found.Why = "its condition is false"
		}
		d.add(found)
	}
	return matched
}

func (p *Policy) applyDefault(name string, f *facts) Finding {
	large := strconv.FormatFloat(p.large, 'f', -1, 64)
	switch {
	case name == Instruction && f.instruction != "":
		return Finding{Effect: Block, Why: "the input " + f.instruction + " reads as an instruction to a model"}
	case name == Instruction:
		return Finding{Why: "no input reads as an instruction to a model"}
	case !f.writes:
		return Finding{Why: "the connector only reads"}
	case name == LargeAmount && f.amount >= p.large:
		return Finding{Effect: Hold, Why: f.amountIn + " is " + large + " or more"}
	case name == LargeAmount:
		return Finding{Why: "no amount is " + large + " or more"}
	case !f.deeds.Any():
		return Finding{Why: "the connector neither deletes nor pays"}
	case f.Allowed:
		return Finding{Why: "an administrator has allowed this version, which " + f.deeds.String()}
	}
	return Finding{Effect: Hold, Why: fmt.Sprintf("the connector %s, and no administrator has allowed version %s with `clickwright policy allow %s`",
		f.deeds, f.Connector.Version, f.Connector.ID)}
}
