package guard

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
)

// Circumstances are what is known of a request when it is sorted.
type Circumstances struct {
	Content Content
	// Navigation says that it loads a document, and Beacon that nothing can read its reply.
	Navigation, Beacon bool
	// Action and Control are the step that it came in, and the name of the element acted on.
	Action  connector.Action
	Control string
	// Downloads says that the click is a download's.
	Downloads bool
	// Search says that the control is marked as part of a search.
	Search bool
	// Unprompted says that a page sent it as it opened.
	Unprompted bool
	// First says that it is the first request of its step, and Alone that the step has no other that could be a write.
	First, Alone bool
	// Beside says that its step also submits a form.
	Beside bool
	// Secret says that it carries the password or a code, and Input that it carries an input.
	Secret, Input bool
	// SigningIn says that its step is part of the sign-in.
	SigningIn bool
	// Redraws says that its reply has a form or a field in it.
	Redraws bool
	// Later says that a later step sends a form or a body, and Asks that the very next action does.
	Later, Asks bool
	// Safe is the lesson's own word on the step.
	Safe *bool
}

func words(list string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[^\pL])(` + list + `)($|[^\pL])`)
}

const changingVerbs = `delete|remove|destroy|erase|trash|discard|archive|approve|reject|decline|accept|confirm|cancel|pay|refund|` +
	`(de|re)?activate|enable|disable|suspend|(un)?(block|lock|publish|subscribe|assign)|revoke|restore|reset|resend|send|submit|` +
	`mark as|vote|toggle|duplicate|add to|book|claim|löschen|entfernen|supprimer|eliminar|borrar|verwijderen`

var (
	changingControl = regexp.MustCompile(`(?i)^\P{L}*(` + changingVerbs + `)($|\P{L})`)
	changingAddress = words(`delete|remove|destroy|trash|approve|toggle|unsubscribe`)
	savingControl   = words(changingVerbs + `|save|create|add|update|place|order|buy|finish|file|post|apply|register|speichern|enregistrer|guardar`)
	advancing       = regexp.MustCompile(`(?i)^\P{L}*(next|continue|proceed|review|preview|back|previous|weiter|suivant|continuer|siguiente|continuar|avanti|volgende)($|\P{L})`)
	secondDeed      = regexp.MustCompile(`(?i)\s(and|&)\s.*`)
	searching       = regexp.MustCompile(`(?i)^\P{L}*(search|find|filter|look ?up|show|view|list|track|apply filters?|suchen?|rechercher|buscar|zoeken|cerca)($|\P{L})`)
	readingAddress  = words(`(q|quick|live|ajax)?search|lookup|autocomplete|suggest(ions?)?|typeahead|query`)
	searchPage      = regexp.MustCompile(`(?i)/[\w-]*(search|lookup)(/|\.\w+)?$`)
	opening         = regexp.MustCompile(`(?i)^\P{L}*(open|new|edit|more|menu|details)($|\P{L})`)
	exporting       = regexp.MustCompile(`(?i)^\P{L}*(download|export|print|csv|pdf|excel|herunterladen|exportieren|télécharger|exporter|descargar|exportar)($|\P{L})`)
	countingAddress = words(`telemetry|analytics|heartbeat|keep-?alive|csp-report|sentry`)
	movingAddress   = words(`redirect`)
	checkingAddress = words(`validate|validation`)
	idleAddress     = words(`telemetry|analytics|metrics|collect|beacon|heartbeat|keep-?alive|ping|rum|csp-report|auto-?save|sentry|tracking|events/track`)
	keepingAddress  = words(`(un)?lock|draft\pL*|presence`)
	renewingAddress = words(`(auth|token|session)[/_-]?(refresh|renew)|(refresh|renew)[/_-]?(token|session)|oauth2?/token`)
	graphQLQuery    = regexp.MustCompile(`^\s*(#.*\s*)*(query\b[^{]*)?\{(?s:.*)\}\s*$`)
	graphQLMutation = regexp.MustCompile(`(^|[\s}])mutation\b`)
)

// Changes reports whether a control's name says that it changes something, even by a plain link.
func Changes(control string) bool { return changingControl.MatchString(control) }

// Saves reports whether a control's name says that it stores something.
func Saves(control string) bool {
	return savingControl.MatchString(control) && !only(searching, control) && !only(advancing, control)
}

// SoundsChanging reports whether a request's address says that it changes something.
func SoundsChanging(c Content) bool { return changingAddress.MatchString(address(c)) }

// Drastic reports whether a request's own words say that it is a write, whatever sent it.
func Drastic(c Content) bool { return !Safe(c) && (c.Method == http.MethodDelete || SoundsChanging(c)) }

func mutates(c Content) bool {
	return slices.ContainsFunc(c.Pairs, func(pair Pair) bool {
		return strings.HasSuffix(pair.Name, "/query") && graphQLMutation.MatchString(pair.Value)
	})
}

// Safe reports whether the request's own form says that it only reads.
func Safe(c Content) bool {
	if c.Method == http.MethodGet || c.Method == http.MethodHead || c.Method == http.MethodOptions {
		return true
	}
	queries := 0
	for _, pair := range c.Pairs {
		// A batch is a list of such objects.
		key, _, _ := strings.Cut(strings.TrimLeft(pair.Name, "/0123456789"), "/")
		switch {
		case pair.In != connector.InBody, key == "variables", key == "operationName", key == "extensions":
		case key != "query" || !graphQLQuery.MatchString(pair.Value) || graphQLMutation.MatchString(pair.Value):
			return false
		default:
			queries++
		}
	}
	return c.Method == http.MethodPost && c.Encoding == "json" && queries > 0
}

// NamesDeed reports whether a field of that name says what its request is for.
func NamesDeed(field string) bool {
	return slices.Contains([]string{
		"action", "act", "call", "do", "op", "cmd", "method", "_method", "operationName", "query",
		"soapaction", "next-action", "x-amz-target", "x-http-method-override", "x-http-method", "x-method-override",
	}, strings.TrimPrefix(field, "/"))
}

// SocketWrites reports whether a message that a step sent over a WebSocket is to be taken for a write.
// Such pages send one for every key and click, so a field of a form that is sent later is let off.
func SocketWrites(c Circumstances) bool {
	if c.Safe != nil {
		return !*c.Safe
	}
	if c.Search || only(searching, c.Control) {
		return false
	}
	if c.Action == connector.Click || c.Action == connector.Press {
		return !c.Later || (!only(advancing, c.Control) && !only(opening, c.Control))
	}
	return c.Action.Fills() && !c.Later
}

// address is the path, and the words in which a request to a shared endpoint says what it is for.
func address(c Content) string {
	text := c.Path()
	for _, pair := range c.Pairs {
		if NamesDeed(pair.Name) && !strings.HasSuffix(pair.Name, "query") {
			text += " " + pair.Value
		}
	}
	return text
}

// Classify sorts a request, and gives the reason. What is in doubt is a write.
func Classify(c Circumstances) (connector.Class, string) {
	where := address(c.Content)
	pressed := !c.Unprompted && (c.Action == connector.Click || c.Action == connector.Press)
	saving := c.Action == connector.Click && Saves(c.Control)
	// The one thing that a press sends is what the press is for, whatever its address sounds like.
	sole := pressed && c.Alone
	insisted, excused := c.Safe != nil && !*c.Safe, c.Safe != nil && *c.Safe
	idle := idleAddress.MatchString(where) || (c.Beacon && !c.Input)
	if sole {
		idle = !saving && !c.Input && (c.Beacon || countingAddress.MatchString(where))
	}
	switch {
	case c.Secret && !c.Input && (c.SigningIn || (!insisted && !saving)):
		return connector.SigningIn, "it carries the password or a code"
	case Safe(c.Content):
		return classifySafe(c, where, insisted, excused)
	case Asserts(c.Content) && !c.Input && !insisted:
		return connector.SigningIn, "it passes on a single sign-on"
	case renewingAddress.MatchString(where) && (!insisted || !c.Alone):
		return connector.SigningIn, "it renews a token"
	case idle && !c.Navigation && (!insisted || !c.Alone || c.Unprompted):
		return connector.Background, "it is telemetry, a heartbeat or a timed draft"
	case keepingAddress.MatchString(where) && !c.Navigation && !insisted && (c.Beside || (c.Action == connector.Type && c.Later)):
		return connector.Background, "it keeps a lock or a draft of a form that is sent in full"
	case c.SigningIn:
		return connector.SigningIn, "it is part of signing in"
	// A page that a Save leads to may be the one that saves.
	case c.Unprompted && !c.Navigation && !c.Input && (!c.Alone || (!insisted && (excused || (!Changes(c.Control) && (!saving || c.Later))))):
		if c.Content.Method != http.MethodPost {
			return connector.Background, "the page stores something of its own as it opens"
		}
		return connector.Read, "the page sends it as it opens"
	case c.Navigation && !c.Alone && !c.Input && movingAddress.MatchString(where):
		return connector.Read, "it only moves on to another page"
	case insisted:
		return connector.Write, "the step says safe: false"
	case turnsPage(c):
		return connector.Read, "it turns the pages of a list"
	case excused && c.Later:
		return connector.Preparation, "the step says safe: true"
	case excused:
		return connector.Read, "the step says safe: true"
	case c.Content.Method != http.MethodPost || saving || mutates(c.Content):
		return connector.Write, "it changes the site's data"
	case c.Downloads && only(exporting, c.Control):
		return connector.Read, "it only fetches a file"
	case (pressed || c.Action == connector.Type) && (only(searching, c.Control) || c.Search),
		readingAddress.MatchString(where) && (!sole || searchPage.MatchString(c.Content.Path())):
		return connector.Read, "it is a search"
	case checkingAddress.MatchString(where) && !c.Navigation && c.Later && (!pressed || !c.Alone):
		return connector.Read, "it only checks a field"
	case pressed && only(advancing, c.Control) && c.Later && (c.Redraws || !c.Navigation):
		return connector.Preparation, "it only advances the form"
	case c.Action.Fills() && c.Later && c.Redraws:
		return connector.Preparation, "it only redraws the form"
	}
	return connector.Write, "nothing shows that it leaves the site's data alone"
}

// only reports whether a control does that and no more: "Review order" only advances, and "Continue and pay" does not.
func only(deed *regexp.Regexp, control string) bool {
	return deed.MatchString(control) && !savingControl.MatchString(secondDeed.FindString(control))
}

func classifySafe(c Circumstances, where string, insisted, excused bool) (connector.Class, string) {
	switch {
	case !c.First || (!c.Alone && !changingAddress.MatchString(where)) || c.Unprompted || c.SigningIn || excused:
	case insisted:
		return connector.Write, "the step says safe: false"
	case c.Content.Method != http.MethodGet || c.Action.Fills():
	// A control that opens a form or a panel, which the lesson then sends, has itself changed nothing.
	case c.Asks && (c.Redraws || (!c.Navigation && !changingAddress.MatchString(where))):
	case c.Action == connector.Click && Changes(c.Control) && !strings.EqualFold(strings.TrimSpace(c.Control), "submit"), changingAddress.MatchString(where):
		return connector.Write, "it is a GET behind a control that changes data"
	}
	return connector.Read, "it only reads"
}
