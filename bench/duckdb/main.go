// Command duckdb is the DuckDB that bench compares Flott with. It reads statements as JSON strings, and answers each
// with a line of JSON. It is a module of its own because it alone needs cgo, a C++ compiler and DuckDB's large libraries.
package main

/*
#include <stdint.h>

void load_generators(void *handle);

// Part of DuckDB's C API that the bindings leave out. It returns NULL for a NULL.
char *duckdb_value_varchar(void *result, uint64_t column, uint64_t row);
uint64_t duckdb_row_count(void *result);
*/
import "C"

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
	"unsafe"

	duckdb "github.com/duckdb/duckdb-go-bindings"
)

type reply struct {
	Error   string
	Elapsed time.Duration // until DuckDB held the whole result, in its own form
	Columns []column
	Rows    [][]*string
}

type column struct {
	Name  string
	Float bool
}

func main() {
	if err := serve(json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)); !errors.Is(err, io.EOF) {
		fmt.Fprintln(os.Stderr, "duckdb:", err)
		os.Exit(1)
	}
}

func serve(statements *json.Decoder, replies *json.Encoder) error {
	var database duckdb.Database
	var connection duckdb.Connection
	if duckdb.Open(":memory:", &database) != duckdb.StateSuccess || duckdb.Connect(database, &connection) != duckdb.StateSuccess {
		return errors.New("cannot open a database in memory")
	}
	defer duckdb.Close(&database)
	defer duckdb.Disconnect(&connection)
	C.load_generators(database.Ptr)
	for {
		var statement string
		if err := statements.Decode(&statement); err != nil {
			return err
		}
		if err := replies.Encode(execute(connection, statement)); err != nil {
			return err
		}
	}
}

func execute(connection duckdb.Connection, statement string) reply {
	var result duckdb.Result
	defer duckdb.DestroyResult(&result)
	began := time.Now()
	if duckdb.Query(connection, statement, &result) != duckdb.StateSuccess {
		return reply{Error: duckdb.ResultError(&result)}
	}
	r := reply{Elapsed: time.Since(began)}
	for i := range duckdb.ColumnCount(&result) {
		kind := duckdb.ColumnType(&result, i)
		r.Columns = append(r.Columns, column{duckdb.ColumnName(&result, i), kind == duckdb.TypeDouble || kind == duckdb.TypeFloat})
	}
	handle := unsafe.Pointer(&result)
	for row := range C.duckdb_row_count(handle) {
		cells := make([]*string, len(r.Columns))
		for i := range cells {
			if text := C.duckdb_value_varchar(handle, C.uint64_t(i), row); text != nil {
				cells[i] = new(C.GoString(text))
				duckdb.Free(unsafe.Pointer(text))
			}
		}
		r.Rows = append(r.Rows, cells)
	}
	return r
}
