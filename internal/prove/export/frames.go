package export

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/clickwright/clickwright/internal/connector"
)

// frames are those that have a variable in the block being written.
type frames struct {
	// named has the target of each variable. It is nil once the page may be another window.
	named []*connector.Target
	// undeclared are the variables that the next statements need.
	undeclared []statement
}

// frame returns the content of a frame: as a variable, unless finding it has to wait for the page.
func (t *translator) frame(target *connector.Target) expr {
	at := slices.IndexFunc(t.frames.named, func(known *connector.Target) bool { return reflect.DeepEqual(known, target) })
	if at >= 0 {
		return frameName(at)
	}
	found := t.locate(target)
	content := method(found.one, "contentFrame")
	if target.Selector != "" || !reflect.DeepEqual(found.one, found.kin) {
		return content
	}
	variable := frameName(len(t.frames.named))
	t.frames.named, t.frames.undeclared = append(t.frames.named, target), append(t.frames.undeclared, define{variable, content})
	return variable
}

func frameName(at int) name {
	if at == 0 {
		return "frame"
	}
	return name("frame" + strconv.Itoa(at+1))
}

// declared puts the variables that are new before the statements that use them.
func (f *frames) declared(body ...statement) []statement {
	body, f.undeclared = append(f.undeclared, body...), nil
	return body
}
