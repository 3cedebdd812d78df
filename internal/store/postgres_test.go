package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

// postgres is a throwaway cluster, started by the first test that needs it.
var postgres cluster

var errNoPostgres = errors.New("PostgreSQL is not installed: initdb is not on PATH, known to pg_config or in a usual place")

type cluster struct {
	once   sync.Once
	err    error
	dir    string
	url    string
	server *exec.Cmd
	admin  *sql.DB
}

// openPostgres gives the writer several connections, so that races show which SQLite would hide.
func openPostgres(url string) (*database, error) {
	db, err := sql.Open("pgx", url)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(8)
	db.SetMaxIdleConns(8)
	shared := &pool{db: db}
	return &database{
		dialect: goose.DialectPostgres, writer: shared, reader: shared,
		syncOn: "SET synchronous_commit = on", syncOff: "SET synchronous_commit = off",
	}, nil
}

// newDatabase returns the URL of an empty schema, which is quicker to make than a database.
func (c *cluster) newDatabase(t *testing.T) string {
	t.Helper()
	c.once.Do(func() { c.err = c.start(context.WithoutCancel(t.Context())) })
	if errors.Is(c.err, errNoPostgres) && os.Getenv("CI") == "" {
		t.Skip(c.err)
	}
	check(t, c.err)
	schema := newID("test_")
	must(c.admin.ExecContext(t.Context(), "CREATE SCHEMA "+schema))
	return c.url + "&search_path=" + schema
}

func (c *cluster) start(ctx context.Context) error {
	bin, err := findPostgres(ctx)
	if err != nil {
		return err
	}
	if c.dir, err = os.MkdirTemp("", "clickwright-postgres-"); err != nil {
		return err
	}
	data, password := filepath.Join(c.dir, "data"), newID("")
	passwordFile := filepath.Join(c.dir, "password")
	if err := os.WriteFile(passwordFile, []byte(password), 0o600); err != nil {
		return err
	}
	attributes, err := unprivileged(c.dir, passwordFile)
	if err != nil {
		return err
	}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, filepath.Join(bin, name), args...)
		cmd.Dir, cmd.SysProcAttr = c.dir, attributes
		return cmd
	}
	out, err := command("initdb", "-D", data, "-U", "test", "-A", "password", "--pwfile", passwordFile,
		"-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput()
	if err != nil {
		return fmt.Errorf("initdb: %w: %s", err, out)
	}

	port, err := freePort(ctx)
	if err != nil {
		return err
	}
	var log strings.Builder
	server := command("postgres", "-D", data, "-h", "127.0.0.1", "-p", port, "-k", "", "-F")
	server.Stderr = &log
	if err := server.Start(); err != nil {
		return err
	}
	c.server = server
	c.url = "postgres://test:" + password + "@127.0.0.1:" + port + "/postgres?sslmode=disable"
	if c.admin, err = sql.Open("pgx", c.url); err != nil {
		return err
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if err = c.admin.PingContext(ctx); err == nil {
			return nil
		}
	}
	c.stop()
	return fmt.Errorf("PostgreSQL did not start: %w: %s", err, log.String())
}

func (c *cluster) stop() {
	if c.admin != nil {
		_ = c.admin.Close()
	}
	if c.server != nil {
		if c.server.Process.Signal(os.Interrupt) != nil {
			_ = c.server.Process.Kill()
		}
		_ = c.server.Wait()
	}
	if c.dir != "" {
		_ = os.RemoveAll(c.dir)
	}
}

// findPostgres returns the folder of the server's programs. A client-only
// installation has pg_config too, so each candidate is checked.
func findPostgres(ctx context.Context) (string, error) {
	var folders []string
	if path, err := exec.LookPath("initdb"); err == nil {
		folders = append(folders, filepath.Dir(path))
	}
	if out, err := exec.CommandContext(ctx, "pg_config", "--bindir").Output(); err == nil {
		folders = append(folders, strings.TrimSpace(string(out)))
	}
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/local/pgsql/bin", "/usr/local/opt/postgresql*/bin",
		"/opt/homebrew/opt/postgresql*/bin", "/Applications/Postgres.app/Contents/Versions/*/bin", `C:\Program Files\PostgreSQL\*\bin`,
	} {
		matches, _ := filepath.Glob(pattern)
		folders = append(folders, matches...)
	}
	for _, folder := range folders {
		if _, err := exec.LookPath(filepath.Join(folder, "postgres")); err == nil {
			return folder, nil
		}
	}
	return "", errNoPostgres
}

func freePort(ctx context.Context) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	address, _ := listener.Addr().(*net.TCPAddr)
	return strconv.Itoa(address.Port), listener.Close()
}
