package replay

import (
	"context"
	"errors"
	"reflect"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/act"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/lane/match"
	"github.com/clickwright/clickwright/internal/run"
)

// looked returns the error of a step that only looks, which an optional one does not have for finding nothing.
func looked(step connector.Step, err error) error {
	if status := run.StatusOf(err); step.Optional && (status == run.Drift || status == run.Refused) {
		return nil
	}
	return err
}

func (p *player) expect(ctx context.Context, step connector.Step) error {
	err := p.until(ctx, act.PatienceFor(step.Optional), func() error {
		text := p.Values.Render(step.Value)
		_, err := p.hands.Shown(ctx, text, step.Target)
		if err != nil || p.aftermath == nil || text != p.aftermath.Confirmation {
			return err
		}
		// The words may have come since the page was weighed, and in a sentence that denies them.
		if weighed := strings.Join(p.aftermath.After.Lines, " "); !match.Shows(weighed, text) || !p.aftermath.Fresh() {
			if err := p.weigh(ctx); err != nil {
				return err
			}
		}
		if !p.aftermath.Fresh() {
			return act.NotYet(run.Mismatch(run.Drift, "the text "+guard.Quote(text), "it only where it stood before the write"))
		}
		return nil
	})
	if err == nil && !step.Optional {
		p.aftermath = nil
	}
	return looked(step, err)
}

// read returns what the extract gives now.
func (p *player) read(ctx context.Context, step connector.Step) (any, error) {
	if step.List != nil {
		rows, err := p.hands.Page(ctx, step.List)
		if err != nil {
			return nil, err
		}
		return rows, nil
	}
	spot, err := p.hands.Find(ctx, *step.Target)
	if err != nil {
		return nil, err
	}
	value, err := p.hands.Value(ctx, step, spot)
	if err != nil {
		return nil, err
	}
	return value, nil
}

func (p *player) extract(ctx context.Context, step connector.Step) error {
	var output any
	// What is empty, or is as it was before the action, may only be late. It stands once the page has stopped changing.
	doubtful := run.Mismatch(run.Drift, "a value that the last action brought", "the page still changing")
	err := p.until(ctx, act.PatienceFor(step.Optional), func() (err error) {
		if output, err = p.read(ctx, step); err == nil && (output == "" || reflect.DeepEqual(output, p.stale)) {
			return act.Unlikely(doubtful)
		}
		return err
	})
	// After a write that nothing else has confirmed, a value that has not changed is no confirmation.
	if errors.Is(err, doubtful) && p.aftermath == nil {
		err = nil
	}
	if rows, ok := output.([]any); ok && err == nil && step.List.Next != nil {
		p.gate.begin(&step) // turning the pages is this step's own action
		output, err = p.hands.Turn(ctx, step.List, rows)
	}
	if p.stale = nil; err == nil {
		p.outputs[step.Name] = output
	}
	return looked(step, err)
}
