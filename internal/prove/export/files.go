package export

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/clickwright/clickwright/internal/connector"
)

// stateFile is where an export that cannot sign in looks for Playwright's storage state.
const stateFile = "sign-in.json"

const helpersFollow = "What follows serves the steps above, and knows nothing of the site."

func secretVariable(name string) string {
	return "CLICKWRIGHT_SECRET_" + strings.ToUpper(strings.ReplaceAll(connector.Slug(name), "-", "_"))
}

// header begins with words of its own, since Python reads an encoding from any comment in the first two lines.
func (p *program) header(file *File, howToRun string) string {
	w := newPrinter(file.Form)
	w.comment(0, "Exported by Clickwright.")
	w.comment(0, "")
	w.comment(0, "From "+cmp.Or(p.Origin, strings.TrimSpace("the connector "+p.ID+" "+p.Version))+". "+p.Goal)
	w.comment(0, "")
	warning := "It runs without Clickwright's guard: nothing checks a request before it leaves, keeps the page to its hosts, or repairs a step."
	if file.Writes {
		warning += " Each run changes the site's data, and a run that fails may have done so too."
	}
	w.comment(0, warning)
	w.comment(0, "")
	w.comment(0, "Run it with: "+howToRun)
	if len(file.Secrets) > 0 {
		w.comment(0, "It needs in the environment: "+strings.Join(file.Secrets, ", "))
	}
	for _, note := range file.Notes {
		w.comment(0, note)
	}
	return w.out.String()
}

func (p *program) goal() string { return cmp.Or(strings.TrimSpace(p.Goal), p.ID+": "+p.Operation) }

// context returns the options of the browser's context.
func (p *program) context() object {
	size := cmp.Or(p.Viewport, &connector.Viewport{Width: 1280, Height: 800})
	options := object{{"baseURL", baseURL}, {"viewport", object{{"width", size.Width}, {"height", size.Height}}}}
	if p.savedSignIn {
		options = options.with("storageState", stateFile)
	}
	return options
}

// task writes the body of the test, or of a script's function.
func (p *program) task(w *printer) {
	var known data
	for _, secret := range p.secrets {
		variable := secretVariable(secret)
		value := expr(idiom{js: "process.env." + variable, python: `os.environ["` + variable + `"]`})
		if w.used["os"] = true; w.form == Test {
			value = helper("fromEnvironment", variable, value)
		}
		known = append(known, entry{secret, value})
	}
	if known != nil {
		w.statement(1, define{secrets, known})
	}
	if w.form != Test {
		w.statement(1, define{outputs, data{}})
	} else if len(p.Outputs.Properties) > 0 {
		w.line(1, "const outputs: Record<string, unknown> = {};")
	}
	watch := helper("watch", page)
	if len(p.Connector.Inputs.Properties) > 0 {
		watch.args = append(watch.args, inputs)
	}
	w.block(1, slices.Concat([]statement{watch}, p.body))
}

func (p *program) writeTest(file *File) {
	w := newPrinter(Test)
	w.used["test"], w.used["expect"] = true, true
	if len(p.Connector.Inputs.Properties) > 0 {
		w.comment(0, "Change these, or export again with name=value.")
		w.line(0, "const inputs = "+w.spell(p.examples(file), 0)+";\n")
	}
	w.statement(0, define{baseURL, idiom{js: "process.env.BASE_URL || %s", args: []expr{p.origin}}})
	launch := object{{"executablePath", idiom{js: "process.env.CHROMIUM_PATH || undefined"}}}
	w.line(0, "\ntest.use("+w.fit(p.context().with("launchOptions", launch), 0, 10)+");\n")
	if file.Writes {
		w.comment(0, "A second try would write a second time.")
		w.line(0, "test.describe.configure({ retries: 0, timeout: 300_000 });\n")
	} else {
		w.line(0, "test.describe.configure({ timeout: 300_000 });\n")
	}
	w.line(0, "test("+w.quote(plain(p.goal()))+", async ({ page }) => {")
	if p.task(w); len(p.Outputs.Properties) > 0 {
		w.line(0, "")
		w.line(1, "await test.info().attach('outputs', { body: JSON.stringify(outputs, null, 2), contentType: 'application/json' });")
	}
	w.line(0, "});")

	code, imports := helpers(Test).closure(w.used)
	names := imports["@playwright/test"]
	for i, name := range names {
		if unicode.IsUpper(rune(name[0])) {
			names[i] = "type " + name
		}
	}
	file.Code = p.header(file, "npx playwright test "+file.Name) + "import { " + strings.Join(names, ", ") + " } from '@playwright/test';\n\n" +
		w.out.String() + "\n// " + helpersFollow + "\n\n" + strings.Join(code, "\n\n") + "\n"
}

// script writes what the two scripts begin with, and returns the call that starts one.
func (p *program) script(w *printer, file *File, command string) (start call) {
	w.statement(0, define{baseURL, p.origin})
	w.line(0, "")
	wanted, usage := p.flags(file, command)
	w.line(0, w.either("const ", "")+"INPUTS = "+w.spell(wanted, 0)+w.either(";", "")+"\n")
	w.line(0, w.either("const ", "")+"USAGE = "+w.spell(listOf(usage), 0)+w.either(";", "")+w.either("\n", "\n\n"))
	w.line(0, w.either("async function run(page, inputs) {", "def run(page: Page, inputs: dict[str, Any]) -> dict[str, Any]:"))
	w.used["Page"], w.used["Any"] = w.form == Python, w.form == Python
	p.task(w)
	w.line(0, "")
	w.line(1, w.either("return outputs;\n}", "return outputs"))
	text := idiom{js: `USAGE.join('\n')`, python: `"\n".join(USAGE)`}
	return helper("main", name("run"), text, name("INPUTS"), append(list{}, listOf(file.Secrets)...), p.context())
}

func (p *program) writeJavaScript(file *File) {
	w, end := newPrinter(JavaScript), newPrinter(JavaScript)
	end.used = w.used
	end.statement(0, p.script(w, file, "node "+file.Name))
	code, imports := helpers(JavaScript).closure(w.used)
	// The package playwright has both, in modules of their own.
	delete(imports, "@playwright/test")
	imports["playwright"], imports["playwright/test"] = []string{"chromium"}, []string{"expect"}
	file.Code = p.header(file, "node "+file.Name+" --help")
	for _, module := range slices.Sorted(maps.Keys(imports)) {
		file.Code += "import { " + strings.Join(imports[module], ", ") + " } from '" + module + "';\n"
	}
	file.Code += "\n" + w.out.String() + "\n// " + helpersFollow + "\n\n" + strings.Join(code, "\n\n") + "\n\n" + end.out.String()
}

func (p *program) writePython(file *File) {
	const playwright = "playwright.sync_api"
	w, end := newPrinter(Python), newPrinter(Python)
	end.used = w.used
	end.nested(0, `if __name__ == "__main__":`, []statement{p.script(w, file, "python "+file.Name)}, "")
	code, imports := helpers(Python).closure(w.used)
	file.Code = p.header(file, "python "+file.Name+" --help")
	for _, module := range imports[""] {
		file.Code += "import " + module + "\n"
	}
	from := func(module string) string {
		return "from " + module + " import " + strings.Join(imports[module], ", ") + "\n"
	}
	for _, module := range slices.Sorted(maps.Keys(imports)) {
		if module != "" && module != playwright {
			file.Code += from(module)
		}
	}
	file.Code += "\n" + from(playwright) + "\n" + w.out.String() + "\n\n# " + helpersFollow + "\n\n\n" + strings.Join(code, "\n\n\n") + "\n\n\n" + end.out.String()
}
