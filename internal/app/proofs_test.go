package app

import (
	"errors"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/prove/proof"
	"github.com/clickwright/clickwright/internal/run"
)

func TestProofOfARequirement(t *testing.T) {
	const code = `import { test, expect } from '@playwright/test';
test('total', async ({ page }) => {
  await page.goto('https://shop.example/');
  await expect(page.getByRole('status')).toHaveText('Total: 12.00');
});
`
	ctx, d := t.Context(), &desk{App: bareApp(t)}
	tess, bob := d.member(t, "tess", run.Teacher), d.member(t, "bob", run.Approver)
	approve := func(c chain.Content) {
		draft := sure(d.Propose(ctx, tess, chain.Proposal{Content: c, Submit: true}))[0]
		sure(d.ApproveDraft(ctx, bob, draft.Key, draft.Digest, ""))
	}
	approve(chain.Content{Title: "Totals are right", Text: "The cart adds up."})
	approve(chain.Content{Title: "One item", Verifies: []chain.Ref{"REQ-1"}, Objective: "See it", Steps: []chain.Step{{Action: "Open it", Expected: "12.00"}}})
	passed := d.tested(t, tess, code, true)
	approve(chain.Content{Case: "TC-1", URL: "https://shop.example/", Code: code})
	sure(d.Propose(ctx, tess,
		chain.Proposal{Key: "REQ-1", Content: chain.Content{Title: "Unagreed edit"}},
		chain.Proposal{Content: chain.Content{Title: "Unagreed wish", Text: "More."}},
		chain.Proposal{Content: chain.Content{Title: "Unagreed case", Verifies: []chain.Ref{"REQ-1"}, Objective: "More", Steps: []chain.Step{{Action: "a", Expected: "b"}}}}))

	requirement := ProofRequest{Kind: proof.OfRequirement, Subject: "REQ-1", Show: []string{proof.People, proof.TestCode}}
	for _, tc := range []struct {
		request ProofRequest
		verdict string
		has     []string
	}{
		{requirement, "Passed", []string{"Totals are right", "by bob", "Run by Clickwright, as " + passed, "toHaveText"}},
		{ProofRequest{Kind: proof.OfCoverage, Show: []string{proof.Cases}}, "1 of 2 passed", []string{"REQ-2", "One item"}},
		{ProofRequest{Kind: proof.OfRun, Subject: passed, Show: []string{proof.TestCode}}, "Passed", []string{"toHaveText"}},
	} {
		preview := sure(d.PreviewProof(ctx, bob, tc.request))
		for _, text := range tc.has {
			if preview.Snapshot.Verdict.Text != tc.verdict || !strings.Contains(preview.HTML, text) || strings.Contains(preview.HTML, "Unagreed") {
				t.Errorf("want %s with %q, and no draft: %+v", tc.verdict, text, preview.Snapshot)
			}
		}
	}
	if _, err := d.PreviewProof(ctx, bob, ProofRequest{Kind: proof.OfRequirement, Subject: "REQ-2"}); !errors.Is(err, ErrNotFound) {
		t.Errorf("a draft gave %v", err)
	}

	link := sure(d.ShareProof(ctx, bob, requirement, ""))
	d.tested(t, tess, code, false)
	then, now := sure(d.OpenProof(ctx, strings.TrimPrefix(link.URL, ProofPath))), sure(d.PreviewProof(ctx, bob, requirement))
	if then.Snapshot.Verdict.Text != "Passed" || now.Snapshot.Verdict.Text != "Failed" {
		t.Errorf("the link says %v, and a new one would say %v", then.Snapshot.Verdict, now.Snapshot.Verdict)
	}
	if _, err := d.RevokeProof(ctx, outsider, link.ID); !errors.Is(err, ErrNotFound) {
		t.Errorf("another project's revocation gave %v", err)
	}
}
