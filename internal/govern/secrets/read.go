package secrets

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// maxValue is the longest secret that a source may give, in bytes.
const maxValue = 16 << 10

// Read returns the source's secret as it is now, without its last line break.
// An error holds nothing that the source gave or printed.
func (s *Source) Read(ctx context.Context) (string, error) {
	var value string
	var err error
	switch {
	case s.Env != "":
		value = os.Getenv(s.Env)
	case s.File != "":
		value, err = readFile(s.File)
	default:
		value, err = s.run(ctx)
	}
	value = strings.TrimSuffix(strings.TrimSuffix(value, "\n"), "\r")
	switch {
	case err != nil:
		return "", err
	case value == "" && s.Env != "":
		return "", errors.New("its variable is not set")
	case value == "":
		return "", errors.New("it is empty")
	case len(value) > maxValue:
		return "", fmt.Errorf("it is longer than %d KiB", maxValue>>10)
	case !utf8.ValidString(value) || strings.ContainsRune(value, 0):
		return "", errors.New("it is not text in UTF-8")
	}
	return value, nil
}

func readFile(path string) (string, error) {
	// Opening a pipe could wait for ever.
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return "", errors.New("its file is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("its file cannot be read: %w", cause(err))
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxValue+3))
	return string(data), cause(err)
}

// cause leaves out the server's paths, which are none of a caller's business.
func cause(err error) error {
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		return inPath.Err
	}
	return err
}

func (s *Source) run(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, s.Timeout, fmt.Errorf("its command took longer than %s", s.Timeout))
	defer cancel()
	var out capped
	command := exec.CommandContext(ctx, s.Command[0], s.Command[1:]...)
	command.Stdout = &out
	// The command has no use for the key or a token.
	command.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "CLICKWRIGHT_") })
	// A password manager may leave a daemon behind, which holds the pipe open.
	command.WaitDelay = time.Second
	switch err := command.Run(); {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return "", fmt.Errorf("its command failed (%w): run it as the server's user to see why", cause(err))
	}
	return out.kept.String(), nil
}

// capped keeps enough of what is written to tell that it was too long.
type capped struct{ kept bytes.Buffer }

func (c *capped) Write(data []byte) (int, error) {
	c.kept.Write(data[:min(len(data), maxValue+3-c.kept.Len())])
	return len(data), nil
}
