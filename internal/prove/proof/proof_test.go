package proof

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	"github.com/secure-systems-lab/go-securesystemslib/signerverifier"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/prove/receipt"
	"github.com/clickwright/clickwright/internal/run"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A marker gives each text that a snapshot may hold, by the part that it belongs to.
type marker func(part string) string

func runFacts(m marker) RunFacts {
	return RunFacts{
		Statement: receipt.Statement{
			Kind: run.Call, Status: run.OK, Wrote: run.Yes, Org: m("never"), Project: m("never"), Caller: m(People), Account: m(Site), FailedStep: m("never"),
			Connector: &receipt.UsedConnector{ID: "shop"}, Test: &receipt.UsedTest{URL: m(Site)},
			Approval: &receipt.Decided{By: m(People)}, Settled: &receipt.Decided{By: m(People)}, Salted: map[string]string{"inputs": m("never")},
			Writes: []receipt.ReleasedWrite{{Step: m("never"), Host: m(Site)}}, Artifacts: []receipt.DigestedFile{{Name: m(Files)}},
		},
		Message: m(Details), Inputs: map[string]any{m(Inputs): m(Inputs)}, Withheld: []string{m(Inputs)}, Code: m(TestCode),
		Outputs: map[string]any{"rows": []any{map[string]any{m(Outputs): m(Outputs)}}, "file": map[string]any{"sha256": "1", "url": m("never")}},
		Steps:   []RunStep{{Text: m(Steps)}}, Pictures: []Picture{{Caption: m(Pictures)}},
	}
}

func chainFacts(m marker, caseTitle string) ([]chain.Covered, Versions) {
	version := func(ref chain.Ref, c chain.Content) chain.Version {
		return chain.Version{Ref: ref, Content: c, Authors: []string{m(People)}, ApprovedBy: m(People), Note: m(People)}
	}
	results := []chain.Result{{State: chain.Failed, Source: m("never"), Test: m(Details), Message: m(Details), CI: &chain.Reported{
		File: m("never"), Suite: m("never"), Branch: m("never"), Link: m("never"), By: m("never"),
	}}}
	return []chain.Covered{
			{Key: "REQ-1", Version: 1, State: chain.Failed, Why: m("never"), Results: results, Cases: []chain.CoveredCase{
				{Key: "TC-1", Version: 2, State: chain.Failed, Automation: "AUT-1@1", Results: results},
				{Key: "TC-2", Title: m("never"), State: chain.NotApproved},
				{Key: "TC-3", Version: 1, Title: m("never"), State: chain.Withdrawn, Why: m("never")},
			}},
			{Key: "REQ-2", Title: m("never"), State: chain.NotApproved},
		}, Versions{
			"REQ-1@1": version("REQ-1@1", chain.Content{Source: m(Site)}),
			"TC-1@2": version("TC-1@2", chain.Content{
				Title: caseTitle, Objective: m(Steps), Preconditions: []string{m(Steps)}, Steps: []chain.Step{{Action: m(Steps), Expected: m(Steps)}},
			}),
			"AUT-1@1": version("AUT-1@1", chain.Content{URL: m(Site), Account: m("never"), Code: m(TestCode)}),
		}
}

func snapshotOf(kind string, m marker, parts []string) Snapshot {
	switch kind {
	case OfRun:
		return Run(runFacts(m), parts)
	case OfRequirement:
		rows, versions := chainFacts(m, "")
		return Requirement(rows[0], versions, parts)
	}
	rows, versions := chainFacts(m, m(Cases))
	return Coverage(rows, versions, parts)
}

func TestOnlyWhatIsChosenIsShown(t *testing.T) {
	mark := func(part string) string { return "«" + part + "»" }
	for kind, all := range Parts {
		for choice := range 1 << len(all) {
			var parts []string
			for i, part := range all {
				if choice&(1<<i) != 0 {
					parts = append(parts, part.Name)
				}
			}
			shown := string(must(json.Marshal(snapshotOf(kind, mark, must(Choose(kind, parts))))))
			for _, part := range []string{People, Site, Inputs, Outputs, Steps, Details, TestCode, Pictures, Files, Cases, "never"} {
				if strings.Contains(shown, mark(part)) != slices.Contains(parts, part) {
					t.Fatalf("a %s with %v is wrong about %s:\n%s", kind, parts, part, shown)
				}
			}
		}
	}
}

func TestOnlyWhatWasProvenLooksGood(t *testing.T) {
	for _, outcome := range run.Outcomes {
		for _, s := range []receipt.Statement{{Kind: run.Call}, {Kind: run.Test, Test: &receipt.UsedTest{Passed: true}}} {
			s.Status = outcome.Status
			if verdict, _ := verdictOf(s); (verdict.Tone == Good) != (s.Status == run.OK) {
				t.Errorf("a %s that is %s is %+v", s.Kind, s.Status, verdict)
			}
		}
	}
	for _, s := range []receipt.Statement{{Kind: run.Test}, {Kind: run.Test, Test: &receipt.UsedTest{}}, {Kind: run.Task}, {Settled: &receipt.Decided{By: "ann"}}} {
		s.Status = run.OK
		if verdict, _ := verdictOf(s); verdict.Tone == Good {
			t.Errorf("%+v is %+v", s, verdict)
		}
	}
	for _, state := range append(slices.Clone(chain.States), "new") {
		rows := []chain.Covered{{State: chain.Passed}, {State: state}}
		if _, worded := states[state]; !worded && state != "new" {
			t.Errorf("a reader is not told what %s means", state)
		}
		for _, s := range []Snapshot{Requirement(rows[1], nil, nil), Coverage(rows, nil, nil)} {
			if (s.Verdict.Tone == Good) != (state == chain.Passed) {
				t.Errorf("%s gives %+v", state, s.Verdict)
			}
		}
	}
	aside := []chain.Covered{{State: chain.Passed, Results: []chain.Result{{State: chain.Passed, Source: chain.FromCI, CI: &chain.Reported{OffMain: true}}}}}
	for _, s := range []Snapshot{Requirement(aside[0], nil, nil), Coverage(aside, nil, nil)} {
		if !strings.Contains(string(must(json.Marshal(s))), "not the main one") {
			t.Errorf("a pass of another branch gives %+v", s)
		}
	}
	if s := Coverage(nil, nil, nil); s.Verdict.Tone == Good {
		t.Errorf("no requirement gives %+v", s.Verdict)
	}
}

// outline returns a page's tags with the names of their attributes.
func outline(text string) (tags []string) {
	m := func(string) string { return "a" + text }
	var parts []string
	for _, part := range Parts[OfRun] {
		parts = append(parts, part.Name)
	}
	typed := Acceptance{Name: m(""), Role: m(""), Remark: m("")}
	p := Proof{Snapshot: Run(runFacts(m), parts), Acceptable: true, Acceptances: []Acceptance{typed}}
	p.Snapshot.Title, p.Snapshot.Note, p.Snapshot.SharedBy = m(""), m(""), m("")
	for node := range must(html.Parse(bytes.NewReader(must(Page{Proof: &p, Code: "C", Problem: m(""), Typed: typed}.HTML())))).Descendants() {
		if node.Type == html.ElementNode {
			tags = append(tags, node.Data)
			for _, attribute := range node.Attr {
				tags = append(tags, "@"+attribute.Key)
			}
		}
	}
	return tags
}

func TestTextStaysText(t *testing.T) {
	want := outline("")
	pieces := rapid.SampledFrom([]string{"<", ">", `"`, "'", "</textarea>", "</title>", "<script>", "<!--", " onload=", "&", "{{", "\x00", "\xff", "\n", "é"})
	rapid.Check(t, func(t *rapid.T) {
		if text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), ""); !slices.Equal(outline(text), want) {
			t.Fatalf("%q changed the page's elements", text)
		}
	})
}

func TestAProofHasLimits(t *testing.T) {
	p := Proof{Acceptable: true}
	p.Digest = must(p.Snapshot.Digest())
	for i := range MaxAcceptances + 1 {
		if _, added, _ := p.Accept(Acceptance{Name: "Ann " + strconv.Itoa(i), Digest: p.Digest}); added != (i < MaxAcceptances) {
			t.Errorf("acceptance %d: added is %v", i+1, added)
		}
	}
	if _, err := (Snapshot{Note: strings.Repeat("a", MaxSnapshot)}).Digest(); run.StatusOf(err) != run.Invalid {
		t.Errorf("too large a snapshot gave %v", err)
	}
}

func TestEachChangedByteOfAFileFails(t *testing.T) {
	private := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	public := ed25519.PublicKey(private[ed25519.SeedSize:])
	keys := receipt.Keys{receipt.KeyID(public): public}
	file := must(receipt.Sign(private, Type, Proof{Snapshot: Coverage(nil, nil, nil), Acceptances: []Acceptance{{Name: "Ann"}}}))
	opened := must(keys.Open(file))
	if _, err := opened.Statement(); err == nil || must(Read(opened)).Acceptances[0].Name != "Ann" {
		t.Error("the file is not read as a proof, or is also read as a receipt")
	}
	var envelope dsse.Envelope
	must(0, json.Unmarshal(file, &envelope))
	key := must(signerverifier.LoadKey(receipt.PEM(public)))
	key.KeyID = "" // so that the library works it out
	must(must(dsse.NewEnvelopeVerifier(must(signerverifier.NewED25519SignerVerifierFromSSLibKey(key)))).Verify(t.Context(), &envelope))

	for at, was := range file {
		before, after := file[:at], file[at+1:]
		for _, other := range [][]byte{{was ^ 1}, {was ^ 0x20}, {' '}, {}, {was, '\n'}} {
			if _, err := keys.Open(slices.Concat(before, other, after)); err == nil {
				t.Errorf("%q at %d verified", other, at)
			}
		}
	}
	t.Logf("%d positions", len(file))
}
