package secrets

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

// SourcesVariable names the file of sources, where it is not secrets.yaml in the data folder.
const SourcesVariable = "CLICKWRIGHT_SECRETS_FILE"

const (
	sourcesFile    = "secrets.yaml"
	defaultTimeout = 20 * time.Second
	maxTimeout     = 2 * time.Minute
	// referenceMark begins a stored secret that names a source. No secret that is given by value may hold a NUL.
	referenceMark = "\x00"
)

// Reference returns what an account stores in place of a secret that the named source holds.
func Reference(source string) string { return referenceMark + source }

// Referent returns the source that a stored secret names, if it is a [Reference].
func Referent(stored string) (source string, ok bool) {
	return strings.CutPrefix(stored, referenceMark)
}

// A Source is a place outside Clickwright that holds one secret. Only the server's own file can describe one.
type Source struct {
	// One of Env, File and Command is set.
	Env     string        `yaml:"env"`
	File    string        `yaml:"file"`
	Command []string      `yaml:"command"`
	Timeout time.Duration `yaml:"timeout"`
	// Project, Accounts and Hosts say who may use it. Each that is set must be met.
	Project  string   `yaml:"project"`
	Accounts []string `yaml:"accounts"`
	Hosts    []string `yaml:"hosts"`
}

// Sources are the entries of the file by name.
type Sources map[string]*Source

// LoadSources reads and checks the file of sources. The data folder need not have one.
func LoadSources(dir string) (Sources, error) {
	named := os.Getenv(SourcesVariable)
	path, err := filepath.Abs(cmp.Or(named, filepath.Join(dir, sourcesFile)))
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if named == "" && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the secrets file: %w", err)
	}
	sources, err := parseSources(text, filepath.Dir(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return sources, nil
}

func parseSources(text []byte, folder string) (Sources, error) {
	var sources Sources
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&sources); err != nil && !errors.Is(err, io.EOF) {
		// The parser's words quote the file, where a slip may have put a secret.
		_, after, _ := strings.Cut(err.Error(), "line ")
		line := 1
		_, _ = fmt.Sscanf(after, "%d", &line)
		return nil, fmt.Errorf("line %d: each name takes one of env, file and command (a list), then accounts or hosts (lists), "+
			"and may take project and timeout (such as 30s)", line)
	}
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if err := sources[name].prepare(folder); err != nil {
			return nil, fmt.Errorf("the entry %s %w", connector.Quote(name), err)
		}
	}
	return sources, nil
}

func (s *Source) prepare(folder string) (err error) {
	switch {
	case s == nil || min(1, len(s.Env))+min(1, len(s.File))+min(1, len(s.Command)) != 1:
		return errors.New("needs exactly one of env, file and command")
	case len(s.Accounts)+len(s.Hosts) == 0:
		return errors.New("needs the accounts or the hosts that may use it")
	case s.Timeout < 0 || s.Timeout > maxTimeout:
		return fmt.Errorf("needs a timeout of at most %s", maxTimeout)
	}
	for i, host := range s.Hosts {
		if s.Hosts[i], err = connector.ParseHost(host); err != nil {
			return fmt.Errorf("has a host that %w", err)
		}
	}
	if s.File != "" && !filepath.IsAbs(s.File) {
		s.File = filepath.Join(folder, s.File)
	}
	s.Timeout = cmp.Or(s.Timeout, defaultTimeout)
	s.Project = cmp.Or(s.Project, project(run.DefaultScope))
	return nil
}

func project(scope run.Scope) string { return scope.Org + "/" + scope.Project }

// For returns the named source, if the account may use it on all of its hosts.
// The error is the same for one that does not exist, so that names cannot be found by trying.
func (all Sources) For(name string, scope run.Scope, account string, hosts []string) (*Source, error) {
	s := all[name]
	if s == nil || s.Project != project(scope) || (len(s.Accounts) > 0 && !slices.Contains(s.Accounts, account)) ||
		(len(s.Hosts) > 0 && slices.ContainsFunc(hosts, func(host string) bool { return !slices.Contains(s.Hosts, host) })) {
		return nil, errors.New("the server's secrets file has no entry of that name for this account and its hosts")
	}
	return s, nil
}
