package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unicode"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"

	"github.com/clickwright/clickwright/internal/run"
)

// The terminal's own colours, so that they suit its theme.
var (
	strong = lipgloss.NewStyle().Bold(true)
	faint  = lipgloss.NewStyle().Faint(true)
	good   = lipgloss.NewStyle().Foreground(lipgloss.Green)
	wary   = lipgloss.NewStyle().Foreground(lipgloss.Yellow)
	bad    = lipgloss.NewStyle().Foreground(lipgloss.Red)
)

// A printer writes to one stream. Much of what it prints came from a site, so
// it cleans every value, and only [styled] text can hold an escape sequence.
type printer struct {
	to               io.Writer
	terminal, colour bool

	mu     sync.Mutex
	failed error // the first write that did
}

func newPrinter(file *os.File) *printer {
	terminal := isTerminal(file)
	colour := terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	if colour {
		lipgloss.EnableLegacyWindowsANSI(file)
	}
	return &printer{to: file, terminal: terminal, colour: colour}
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// styled is text with a style, which a printer applies if it has colour.
type styled struct {
	style lipgloss.Style
	text  string
}

// steers reports whether a character can move the cursor, or reorder the text around it.
func steers(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// oneLine returns text with nothing in it that a terminal acts on.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return ' '
		case steers(r):
			return -1
		}
		return r
	}, text)
}

func (p *printer) render(value any) string {
	s, ok := value.(styled)
	switch {
	case !ok:
		return oneLine(fmt.Sprint(value))
	case p.colour && s.text != "":
		return s.style.Render(oneLine(s.text))
	}
	return oneLine(s.text)
}

func (p *printer) write(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, err := io.WriteString(p.to, text); p.failed == nil {
		p.failed = err
	}
}

// linef prints a line. Each value becomes text first, so every verb is %v.
func (p *printer) linef(format string, values ...any) {
	texts := make([]any, len(values))
	for i, value := range values {
		texts[i] = p.render(value)
	}
	p.write(fmt.Sprintf(format, texts...) + "\n")
}

func (p *printer) heading(text string) { p.linef("\n%v", styled{strong, text}) }

// table prints rows with their columns lined up.
func (p *printer) table(indent string, rows [][]any) {
	// One long value must not push the rest of every row off the screen.
	const widest = 60
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], min(widest, lipgloss.Width(p.render(cell))))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			if text := p.render(cell); widths[i] > 0 {
				line.WriteString(text + strings.Repeat(" ", 2+max(0, widths[i]-lipgloss.Width(text))))
			}
		}
		p.write(indent + strings.TrimRight(line.String(), " ") + "\n")
	}
}

func header(names ...string) []any {
	row := make([]any, len(names))
	for i, name := range names {
		row[i] = styled{faint, name}
	}
	return row
}

// json prints a value whole. What a terminal would act on is escaped, and not dropped.
func (p *printer) json(value any) {
	var encoded, safe strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		p.failed = err
	}
	for _, r := range encoded.String() {
		if r != '\n' && steers(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	p.write(safe.String())
}

// file prints a document byte for byte, unless a terminal would read it.
func (p *printer) file(data []byte) {
	if !p.terminal {
		p.write(string(data))
		return
	}
	for line := range strings.Lines(string(data)) {
		p.linef("%v", strings.TrimSuffix(line, "\n"))
	}
}

// failure prints a message after its lead, with each of several problems on a line of its own.
func (p *printer) failure(lead string, answer run.Answer) {
	message := answer.Message
	var listed []string
	for _, problem := range answer.Problems {
		text := problem.Message
		switch {
		case problem.Line > 0:
			text = fmt.Sprintf("line %d: %s", problem.Line, text)
		case !strings.Contains(text, problem.Field):
			text = problem.Field + " " + text
		}
		listed = append(listed, text)
	}
	// A message that repeats its problems keeps only what leads up to them.
	if len(listed) > 0 {
		if before, _, repeats := strings.Cut(message, listed[0]); repeats && len(listed) == 1 {
			listed = nil
		} else if repeats {
			message = strings.TrimSpace(before)
		}
	}
	first, rest, _ := strings.Cut(message, "\n")
	p.linef("%v%v", styled{bad, lead}, strings.TrimRight(" "+first, " "))
	for line := range strings.Lines(rest) {
		p.linef("%v", strings.TrimSuffix(line, "\n"))
	}
	for _, text := range listed {
		p.linef("  %v", text)
	}
}

func statusText(status run.Status) styled {
	switch {
	case status.Outcome().Exit == 0:
		return styled{good, string(status)}
	case status == run.Running || status == run.Unknown:
		return styled{wary, string(status)}
	}
	return styled{bad, string(status)}
}

func duration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%d ms", d.Milliseconds())
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func moment(t time.Time) string { return t.Local().Format(time.DateTime) }
