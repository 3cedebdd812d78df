package app

import (
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/teach/lesson"
)

// A brief is what a run that is no call was asked to do. A receipt binds it as it binds a call's inputs.
type brief struct {
	URL      string           `json:"url,omitempty"`
	Goal     string           `json:"goal,omitempty"`
	Examples connector.Values `json:"examples,omitempty"`
	// Script and Files are SHA-256 digests.
	Script string            `json:"script,omitempty"`
	Args   map[string]any    `json:"args,omitempty"`
	Files  map[string]string `json:"files,omitempty"`
}

func examplesOf(inputs []lesson.Input) connector.Values {
	return withoutFileContents((&lesson.Lesson{Inputs: inputs}).Examples())
}

func digestsOf(files map[string][]byte) map[string]string {
	digests := map[string]string{}
	for name, data := range files {
		digests[name] = connector.Digest(data)
	}
	return digests
}

func (j *journal) keepBrief(b brief) {
	if err := j.app.store.KeepBrief(j.ctx, j.scope, j.run.ID, b); err != nil {
		j.warn("what the run was asked was not stored, so its receipt will not bind that", err)
	}
}
