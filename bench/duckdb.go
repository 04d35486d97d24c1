package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// dialect gives DuckDB Flott's division and NULL order, and keeps it off the network and the terminal.
const dialect = `SET integer_division = true; SET default_null_order = 'nulls_first_on_asc_last_on_desc';
	SET autoinstall_known_extensions = false; SET enable_progress_bar = false`

// duckDB is a process of the program in ./duckdb.
type duckDB struct {
	process    *exec.Cmd
	statements *json.Encoder
	replies    *json.Decoder
}

// result is DuckDB's answer to a statement.
type result struct {
	Elapsed time.Duration
	Columns []column
	Rows    [][]*string
}

type column struct {
	Name  string
	Float bool
}

// buildDuckDB returns the path of the program, which it writes to bin unless that one is current.
func buildDuckDB(ctx context.Context, bin string) (string, error) {
	program, err := filepath.Abs(filepath.Join(bin, "bench-duckdb"))
	if err != nil {
		return "", err
	}
	build := exec.CommandContext(ctx, "go", "-C", "duckdb", "build", "-buildvcs=false", "-ldflags=-s", "-o", program)
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=1"), os.Stderr
	if err := build.Run(); err != nil {
		return "", fmt.Errorf("building DuckDB, which needs a C++ compiler and bench/ as the working directory: %w", err)
	}
	return program, nil
}

// startDuckDB opens an empty database that spills to scratch and ends with ctx.
func startDuckDB(ctx context.Context, program, scratch string) (*duckDB, error) {
	process := exec.CommandContext(ctx, program)
	process.Stderr = os.Stderr
	in, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	db := &duckDB{process, json.NewEncoder(in), json.NewDecoder(out)}
	if err := db.execute(dialect, "SET temp_directory = "+quote(filepath.Join(scratch, "spill"))); err != nil {
		db.stop()
		return nil, err
	}
	return db, nil
}

func (db *duckDB) stop() {
	// Neither error matters: the process has ended, by this signal or before it.
	_ = db.process.Process.Kill()
	_ = db.process.Wait()
}

func (db *duckDB) query(statement string) (result, error) {
	var reply struct {
		result
		Error string
	}
	err := db.statements.Encode(statement)
	if err == nil {
		err = db.replies.Decode(&reply)
	}
	if err != nil {
		return result{}, fmt.Errorf("DuckDB has stopped: %w", err)
	}
	if reply.Error != "" {
		return result{}, fmt.Errorf("DuckDB: %s", reply.Error)
	}
	return reply.result, nil
}

func (db *duckDB) execute(statements ...string) error {
	for _, statement := range statements {
		if _, err := db.query(statement); err != nil {
			return err
		}
	}
	return nil
}

// quote returns text as a SQL literal.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
