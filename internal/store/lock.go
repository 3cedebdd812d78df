package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"
)

// awaitLock returns the file, locked against every other handle. The kernel
// drops the lock when the file is closed or the process ends, however it ends.
func awaitLock(ctx context.Context, path string) (*os.File, error) {
	file, err := os.OpenFile(filepath.Clean(path), os.O_RDWR|os.O_CREATE, fileMode)
	if err != nil {
		return nil, err
	}
	for {
		locked, err := tryLock(file, true)
		if err != nil {
			return nil, errors.Join(err, file.Close())
		}
		if locked {
			return file, nil
		}
		// A blocking lock could not be cancelled.
		select {
		case <-ctx.Done():
			return nil, errors.Join(ctx.Err(), file.Close())
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// abandoned reports whether the file is there and nobody holds it. A missing
// file proves nothing, since its owner may be on another machine.
func abandoned(path string) bool {
	file, err := os.Open(filepath.Clean(path))
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	// Shared, so that two processes that look at once do not take each other for the owner.
	locked, err := tryLock(file, false)
	return locked && err == nil
}
