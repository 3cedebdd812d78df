package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/clickwright/clickwright/internal/run"
)

const maxArtifactName = 255

// SaveArtifact seals a file that belongs to a run, such as a screenshot. It
// replaces one of the same name, but not once the run has ended, as a receipt may
// yet be made of it. The name must be a file's, with no folder in it.
func (s *Store) SaveArtifact(ctx context.Context, scope run.Scope, runID, name string, data []byte) error {
	if !plainName(name) {
		return fmt.Errorf("%q cannot name an artifact: use a file name of up to %d bytes, with no folder", name, maxArtifactName)
	}
	status, _, err := runState(ctx, s.db.reader, scope, runID)
	if err != nil {
		return about("run", runID, err)
	}
	if status != run.Running && status != run.Queued {
		if _, err := os.Stat(s.artifactPath(scope, runID, name)); err == nil {
			return about("artifact", name, ErrExists)
		}
	}
	// The file comes first, so that a name that is listed can be read.
	if err := replaceFile(s.artifactPath(scope, runID, name), s.box.Seal(data, place(scope, "artifact", runID, name)), false); err != nil {
		return about("artifact", name, err)
	}
	_, err = s.db.exec(ctx, `INSERT INTO artifacts (org, project, run_id, name) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		scope.Org, scope.Project, runID, name)
	return about("artifact", name, err)
}

// Artifact returns what [Store.SaveArtifact] was given.
func (s *Store) Artifact(ctx context.Context, scope run.Scope, runID, name string) ([]byte, error) {
	if !plainName(name) {
		return nil, about("artifact", name, ErrNotFound)
	}
	if _, _, err := runState(ctx, s.db.reader, scope, runID); err != nil {
		return nil, about("run", runID, err)
	}
	sealed, err := os.ReadFile(s.artifactPath(scope, runID, name))
	if errors.Is(err, fs.ErrNotExist) {
		err = ErrNotFound
	}
	if err != nil {
		return nil, about("artifact", name, err)
	}
	data, err := s.box.Open(sealed, place(scope, "artifact", runID, name))
	return data, about("artifact", name, err)
}

// artifactPath is only for a run that exists, whose scope and id are therefore
// safe as folders. The name is hashed, so it means nothing to any file system.
func (s *Store) artifactPath(scope run.Scope, runID, name string) string {
	return filepath.Join(s.dir, artifactsFolder, scope.Org, scope.Project, runID, hash(name))
}

func plainName(name string) bool {
	return name != "" && name != "." && name != ".." && len(name) <= maxArtifactName &&
		!strings.ContainsAny(name, `/\`) && storable(name) == name
}

// replaceFile never lets a reader see half of the data. A durable change also survives a power cut.
func replaceFile(path string, data []byte, durable bool) error {
	if err := os.MkdirAll(filepath.Dir(path), folderMode); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft-*")
	if err != nil {
		return err
	}
	_, err = draft.Write(data)
	if err == nil && durable {
		err = draft.Sync()
	}
	if err = errors.Join(err, draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		_ = os.Remove(draft.Name())
	} else if durable {
		// Windows cannot sync a folder, so a failure here is not an error.
		if folder, err := os.Open(filepath.Dir(path)); err == nil {
			_ = folder.Sync()
			_ = folder.Close()
		}
	}
	return err
}
