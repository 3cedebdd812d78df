package export

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
)

var placeholder = regexp.MustCompile(`"\{\{([^{}|]+)[^{}]*\}\}"|\{\{([^{}|]+)[^{}]*\}\}`)

// title names a step, or several that fill in a form together. An input stands as <name>.
func title(group []connector.Step) string {
	var labels []string
	for _, s := range group {
		if s.Do.Fills() {
			input, _ := connector.Sole(s.Value)
			label := strings.TrimRight(legible(s.Target.Words()), ":* ")
			if !fixedWord.MatchString(label) { // such as the letter of an access key
				label = cmp.Or(input, label, s.Target.Kind())
			}
			labels = append(labels, label)
		}
	}
	first := group[0]
	if first.Target != nil {
		target := *first.Target
		target.Name, first.Target = legible(target.Name), &target
	}
	text := first.Plain()
	switch last := len(labels) - 1; {
	case group[0].Do == connector.Extract && group[0].List == nil:
		text = "read " + group[0].Name
	case last > 3:
		text = fmt.Sprintf("fill in %s and %d more", strings.Join(labels[:3], ", "), last-2)
	case last > 0:
		text = "fill in " + strings.Join(labels[:last], ", ") + " and " + labels[last]
	case last == 0:
		text = "fill in " + labels[0]
	}
	return strings.ToUpper(text[:1]) + placeholder.ReplaceAllString(plain(text[1:]), "<$1$2>")
}

// legible leaves out of a name what cannot be read, such as the glyph of an icon.
func legible(name string) string { return strings.Join(strings.Fields(plain(name)), " ") }
