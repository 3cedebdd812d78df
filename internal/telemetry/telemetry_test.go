package telemetry

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	common "go.opentelemetry.io/proto/otlp/common/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/clickwright/clickwright/internal/run"
)

// private stands in every place that can hold an input, an output or a site's words.
const private = "Cobalt Labs"

func TestMain(m *testing.M) {
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "OTEL_") {
			_ = os.Unsetenv(name)
		}
	}
	os.Exit(m.Run())
}

// A receiver is an OTLP collector, and keeps what it is sent.
type receiver struct {
	mu      sync.Mutex
	raw     []byte
	header  http.Header
	service string
	spans   []*otlp.Span
}

func receive(t *testing.T) *receiver {
	t.Helper()
	got := new(receiver)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var export collector.ExportTraceServiceRequest
		if err := proto.Unmarshal(body, &export); err != nil || r.URL.Path != "/v1/traces" {
			t.Errorf("%s: %v", r.URL.Path, err)
		}
		got.mu.Lock()
		defer got.mu.Unlock()
		got.raw, got.header = append(got.raw, body...), r.Header
		for _, batch := range export.ResourceSpans {
			got.service = attributes(batch.Resource.Attributes)["service.name"]
			got.spans = append(got.spans, batch.ScopeSpans[0].Spans...)
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.URL)
	return got
}

func attributes(pairs []*common.KeyValue) map[string]string {
	all := map[string]string{}
	for _, pair := range pairs {
		all[strings.TrimPrefix(pair.Key, "clickwright.")] = pair.Value.GetStringValue()
	}
	return all
}

func newLogged(t *testing.T) (*Telemetry, *bytes.Buffer) {
	var log bytes.Buffer
	return New(t.Context(), slog.New(slog.NewJSONHandler(&log, nil)), []string{"at_once", "caller_day"}), &log
}

func start(t *testing.T, telemetry *Telemetry, connector string) *Observer {
	return telemetry.Start(t.Context(), run.DefaultScope, &run.Run{ID: "run_1", Kind: run.Call, Connector: connector, Version: "1.0.0", Caller: "ann"})
}

// refusedCall reports a call whose write the site refuses.
func refusedCall(t *testing.T, telemetry *Telemetry) {
	o := start(t, telemetry, "shop")
	for _, e := range []run.Event{{Kind: run.Started}, {Kind: run.Stepped, Step: "name"}, {Kind: run.Noted}, {Kind: run.Writing, Step: "save"}} {
		e.Message = private
		o.Event(e)
	}
	answer := run.Answer{
		Status: run.Refused, Wrote: run.No, Lane: run.Wire, FailedStep: "save", Message: private, Expected: private, Seen: private,
		Request: &run.Request{URL: private},
	}
	answer.SetOutputs(map[string]any{"confirmation": private})
	o.End(answer)
	o.End(answer)
}

func scrape(telemetry *Telemetry) string {
	reply := httptest.NewRecorder()
	telemetry.Metrics().ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return reply.Body.String()
}

func TestRunBecomesATraceAndALine(t *testing.T) {
	got := receive(t)
	t.Setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-team=billing")
	telemetry, log := newLogged(t)
	refusedCall(t, telemetry)
	telemetry.Close()

	var told []string
	for _, span := range got.spans {
		told = append(told, fmt.Sprint(span.Name, " ", span.Status.Code, " ", attributes(span.Attributes)))
	}
	const want = `step name STATUS_CODE_UNSET map[status:ok step:name]
step save STATUS_CODE_ERROR map[status:refused step:save]
call shop STATUS_CODE_ERROR map[connector:shop kind:call lane:wire org:default project:default run:run_1 status:refused version:1.0.0 wrote:no]`
	if strings.Join(told, "\n") != want {
		t.Fatalf("the spans are\n%s", strings.Join(told, "\n"))
	}
	root := got.spans[2]
	at := root.StartTimeUnixNano
	for _, step := range got.spans[:2] {
		if !bytes.Equal(step.ParentSpanId, root.SpanId) || !bytes.Equal(step.TraceId, root.TraceId) || step.StartTimeUnixNano != at {
			t.Errorf("%s is not the run's next child: %v", step.Name, step)
		}
		at = step.EndTimeUnixNano
	}
	if len(root.Events) != 1 || root.Events[0].Name != "write" || attributes(root.Events[0].Attributes)["step"] != "save" {
		t.Errorf("the events are %v", root.Events)
	}
	if got.service != "clickwright" || got.header.Get("X-Team") != "billing" {
		t.Errorf("the service is %q, and the headers are %v", got.service, got.header)
	}

	var line map[string]any
	if err := json.Unmarshal(log.Bytes(), &line); err != nil || line["msg"] != "run finished" || line["status"] != "refused" ||
		line["failed_step"] != "save" || line["caller"] != "ann" || line["trace_id"] != hex.EncodeToString(root.TraceId) {
		t.Errorf("the log is not the run's one line (%v):\n%s", err, log)
	}
	if strings.Contains(string(got.raw)+log.String()+scrape(telemetry), private) {
		t.Error("a message or an output was reported")
	}
}

func TestStandardVariables(t *testing.T) {
	for _, tc := range []struct{ name, value, service, warning string }{
		{"OTEL_SERVICE_NAME", "portal-bot", "portal-bot", ""},
		{"OTEL_EXPORTER_OTLP_ENDPOINT", "", "", ""},
		{"OTEL_SDK_DISABLED", "TRUE", "", ""},
		{"OTEL_TRACES_EXPORTER", "none", "", ""},
		{"OTEL_TRACES_SAMPLER", "always_off", "", ""},
		{"OTEL_TRACES_EXPORTER", "zipkin", "", "must be otlp or none"},
		{"OTEL_EXPORTER_OTLP_PROTOCOL", "grpc", "", "must be http/protobuf or http/json"},
		{"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "no scheme", "", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT must be a URL"},
	} {
		t.Run(tc.name+"="+tc.value, func(t *testing.T) {
			got := receive(t)
			t.Setenv(tc.name, tc.value)
			telemetry, log := newLogged(t)
			if tc.service == "" && tc.name != "OTEL_TRACES_SAMPLER" && telemetry.tracing != nil {
				t.Fatal("an exporter was started")
			}
			refusedCall(t, telemetry)
			telemetry.Close()
			logged := log.String()
			if got.service != tc.service || strings.Contains(logged, "trace_id") != (tc.service != "") ||
				strings.Contains(logged, "WARN") != (tc.warning != "") || !strings.Contains(logged, tc.warning) {
				t.Errorf("the service is %q, and the log is\n%s", got.service, logged)
			}
		})
	}
}

func TestCloseGivesUpOnASilentCollector(t *testing.T) {
	answer := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-answer }))
	defer server.Close()
	defer close(answer)
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.URL)
	lines := make(lineWriter, 10) // the exporter may still log after Close
	telemetry := New(t.Context(), slog.New(slog.NewTextHandler(lines, &slog.HandlerOptions{Level: slog.LevelWarn})), nil)
	telemetry.tracing.patience = 20 * time.Millisecond
	refusedCall(t, telemetry)
	telemetry.Close()
	if line := <-lines; !strings.Contains(line, "the last spans were not sent") {
		t.Errorf("the log has %q", line)
	}
}

type lineWriter chan string

func (w lineWriter) Write(line []byte) (int, error) {
	w <- string(line)
	return len(line), nil
}

func TestMetrics(t *testing.T) {
	telemetry, _ := newLogged(t)
	refusedCall(t, telemetry)
	start(t, telemetry, "shop")
	telemetry.Refused("caller_day")
	for i := range maxConnectors + 9 {
		start(t, telemetry, fmt.Sprint("lesson-", i)).End(run.Answer{Status: run.Invalid, Wrote: run.No})
	}
	refusedCall(t, telemetry)
	text := scrape(telemetry)
	for _, want := range []string{
		`clickwright_runs_total{connector="shop",kind="call",lane="wire",status="refused",wrote="no"} 2` + "\n",
		`clickwright_runs_total{connector="_other",kind="call",lane="none",status="invalid",wrote="no"} 10` + "\n",
		`clickwright_run_duration_seconds_count{connector="shop",kind="call",lane="wire"} 2` + "\n",
		"clickwright_runs_in_flight 1\n",
		`clickwright_limit_refusals_total{limit="at_once"} 0`, `clickwright_limit_refusals_total{limit="caller_day"} 1`,
		"\ngo_goroutines ", "\nprocess_start_time_seconds ",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
}
