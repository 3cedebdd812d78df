package describe_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/getkin/kin-openapi/openapi3"
	"go.yaml.in/yaml/v3"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/describe"
	"github.com/clickwright/clickwright/internal/run"
)

const (
	base = "https://api.example/base/"
	// awkward would act as markup or as a command if it were not escaped.
	awkward = "O'Neil | \"x\": $(echo no) `echo no`\n---\n```\n# Title <b>[a](b)\u2028\\"
)

func order(t *testing.T) *connector.Connector {
	t.Helper()
	data, err := os.ReadFile("../connector/testdata/order.yaml")
	if err != nil {
		t.Fatal(err)
	}
	c, err := connector.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func awkwardOrder(t *testing.T) *connector.Connector {
	t.Helper()
	c := order(t)
	c.Goal = strings.Repeat(awkward, 50)
	*c.Inputs.Properties["customer"] = connector.Schema{Type: "string", Description: awkward, Examples: []any{awkward}}
	return c
}

func TestOpenAPI(t *testing.T) {
	bare := &connector.Connector{ID: "a", Operation: "run"}
	for _, c := range []*connector.Connector{order(t), awkwardOrder(t), bare} {
		data, err := describe.OpenAPI(c, base)
		if err != nil {
			t.Fatal(err)
		}
		doc, err := openapi3.NewLoader().LoadFromData(data)
		if err != nil {
			t.Fatal(err)
		}
		if err := doc.Validate(t.Context()); err != nil {
			t.Fatal(err)
		}
		if got := doc.Servers[0].URL; got != "https://api.example/base" {
			t.Errorf("the server is %s", got)
		}
		call := doc.Paths.Value(c.Path()).Post
		for _, outcome := range run.Outcomes {
			response := call.Responses.Value(strconv.Itoa(outcome.HTTP))
			if response == nil || !strings.Contains(*response.Value.Description, string(outcome.Status)) {
				t.Errorf("%s is not described under %d", outcome.Status, outcome.HTTP)
			}
		}
		outputs := doc.Components.Schemas["Answer"].Value.Properties["outputs"].Value
		if len(outputs.Properties) != len(c.Outputs.Properties) {
			t.Errorf("the answer's outputs are %v", outputs.Properties)
		}
	}
}

func skill(t *testing.T, c *connector.Connector) string {
	t.Helper()
	data, err := describe.Skill(c, base)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSkillFrontMatter(t *testing.T) {
	// Readers cut at the first three hyphens, even in the middle of a line.
	decoder := yaml.NewDecoder(strings.NewReader(strings.SplitN(skill(t, awkwardOrder(t)), "---", 3)[1]))
	decoder.KnownFields(true)
	var front struct {
		Name, Description, Compatibility string
		Metadata                         map[string]string
	}
	if err := decoder.Decode(&front); err != nil {
		t.Fatal(err)
	}
	if front.Name != "shop-add-order" || front.Metadata["version"] != "1.0.0" ||
		!strings.Contains(front.Description, "`echo no` --- ") || utf8.RuneCountInString(front.Description) > 1024 {
		t.Errorf("got %+v", front)
	}
}

func TestSkillKeepsItsShape(t *testing.T) {
	plain, escaped := strings.Split(skill(t, order(t)), "\n"), strings.Split(skill(t, awkwardOrder(t)), "\n")
	if len(plain) != len(escaped) {
		t.Fatalf("the site's text added %d lines", len(escaped)-len(plain))
	}
	cells := func(line string) int { return strings.Count(line, "|") - strings.Count(line, `\|`) }
	for i, line := range plain {
		if strings.HasPrefix(line, "|") && cells(escaped[i]) != cells(line) {
			t.Errorf("the site's text added a cell: %s", escaped[i])
		}
	}
}

func TestSkillSaysWhatToDoAboutEachStatus(t *testing.T) {
	text := skill(t, order(t))
	for _, outcome := range run.Outcomes {
		if !strings.Contains(text, outcome.Meaning) || strings.Contains(text, outcome.Meaning+" |  |") {
			t.Errorf("no next move for %s", outcome.Status)
		}
	}
	if !strings.Contains(text, "Never retry `unknown`") {
		t.Error("no warning against retrying")
	}
}

func TestSkillCommandsPassTheirText(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no POSIX shell")
	}
	c := awkwardOrder(t)
	blocks := strings.Split(skill(t, c), "```sh\n")
	arguments := func(block string) []string {
		script, _, _ := strings.Cut(block, "\n```")
		shell := exec.CommandContext(t.Context(), "sh")
		shell.Stdin = strings.NewReader(`curl() { printf '%s\n' "$@"; }; clickwright() { curl "$@"; }; ` + script)
		out, err := shell.Output()
		if err != nil {
			t.Fatalf("%s: %v", script, err)
		}
		return strings.Split(strings.TrimSpace(string(out)), "\n")
	}

	if got := arguments(blocks[1]); got[2] != "customer="+strings.Join(strings.Fields(awkward), " ") {
		t.Errorf("clickwright got %q", got)
	}
	got := arguments(blocks[2])
	var body map[string]any
	if err := json.Unmarshal([]byte(got[len(got)-1]), &body); err != nil {
		t.Fatal(err)
	}
	if values, errs := c.Bind(body); values["customer"] != awkward {
		t.Errorf("curl's body gives %q, %v", values, errs)
	}
}
