package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/flottdb/flott/internal/client"
	"github.com/flottdb/flott/internal/resultformat"
)

// outputFormat is the value of --format.
type outputFormat string

const (
	formatTable outputFormat = "table"
	formatCSV   outputFormat = "csv"
	formatJSON  outputFormat = "json"
	formatJSONL outputFormat = "jsonl"
)

func (f outputFormat) String() string { return string(f) }

func (outputFormat) Type() string { return "format" }

func (f *outputFormat) Set(name string) error {
	*f = outputFormat(strings.ToLower(name))
	if !slices.Contains([]outputFormat{formatTable, formatCSV, formatJSON, formatJSONL}, *f) {
		return errors.New("expected table, csv, json or jsonl")
	}
	return nil
}

const (
	// tableRows is the most rows in one table. A longer result is printed as several, so memory stays bounded.
	tableRows    = 10_000
	outputBuffer = 64 << 10
)

// printer writes one result.
type printer struct {
	out      *bufio.Writer
	terminal bool
	rows     *client.Rows
	count    int
	err      error // of writing
}

// print writes rows to standard output and returns how many there were.
func (a *app) print(rows *client.Rows) (int, error) {
	p := &printer{out: bufio.NewWriterSize(a.stdout, outputBuffer), terminal: isTerminal(a.stdout), rows: rows}
	switch a.format {
	case formatCSV:
		p.csv()
	case formatJSON:
		p.json()
	case formatJSONL:
		p.jsonLines()
	default:
		p.table()
	}
	return p.count, cmp.Or(p.out.Flush(), rows.Err())
}

func (p *printer) next() bool {
	if p.err != nil || !p.rows.Next() {
		return false
	}
	p.count++
	return true
}

// write writes data and then an ending of the format's own, which is not escaped.
func (p *printer) write(data []byte, ending string) {
	if p.terminal {
		data = []byte(printable(string(data)))
	}
	_, p.err = p.out.Write(append(data, ending...))
}

func comma(line []byte, index int) []byte {
	if index > 0 {
		return append(line, ',')
	}
	return line
}

func (p *printer) csv() {
	var header []byte
	for c, column := range p.rows.Columns {
		header = resultformat.AppendCSVField(comma(header, c), []byte(column.Name))
	}
	p.write(header, "\n")
	for p.next() {
		line := p.out.AvailableBuffer()
		for c, cell := range p.rows.Cells() {
			if line = comma(line, c); !client.IsNull(cell) {
				line = resultformat.AppendCSVField(line, client.Text(cell))
			}
		}
		p.write(line, "\n")
	}
}

func (p *printer) jsonLines() {
	for p.next() {
		line := append(p.out.AvailableBuffer(), '{')
		for c, cell := range p.rows.Cells() {
			line = append(append(resultformat.AppendString(comma(line, c), p.rows.Columns[c].Name), ':'), cell...)
		}
		p.write(line, "}\n")
	}
}

// json prints the body of /v1/query.
func (p *printer) json() {
	head := []byte("{")
	if p.rows.JobID != "" {
		head = append(resultformat.AppendString(append(head, `"jobId":`...), p.rows.JobID), ',')
	}
	p.write(append(append(head, `"columns":`...), p.rows.ColumnsJSON...), `,"rows":[`)
	for p.next() {
		line := append(comma(p.out.AvailableBuffer(), p.count-1), '[')
		for c, cell := range p.rows.Cells() {
			line = append(comma(line, c), cell...)
		}
		p.write(line, "]")
	}
	if err := p.rows.Err(); err != nil {
		p.write(resultformat.AppendString([]byte(`],"errors":[`), err.Error()), "]}\n")
	} else {
		tail := []byte("],")
		if p.rows.Session != nil {
			tail = fmt.Appendf(tail, `"session":%s,`, p.rows.Session)
		}
		p.write(fmt.Appendf(tail, `"stats":%s`, p.rows.Stats), "}\n")
	}
}

func (p *printer) table() {
	var header table.Row
	var numeric []int
	for c, column := range p.rows.Columns {
		header = append(header, printable(column.Name))
		if kind, _, _ := strings.Cut(column.Type, "("); slices.Contains([]string{"TINYINT", "SMALLINT", "INT", "BIGINT", "FLOAT", "DOUBLE", "DECIMAL"}, kind) {
			numeric = append(numeric, c)
		}
	}
	for {
		t := newTable(header, numeric...)
		for t.Length() < tableRows && p.next() {
			t.AppendRow(p.tableRow())
		}
		if t.Length() > 0 || p.count == 0 && p.rows.Err() == nil {
			_, p.err = fmt.Fprintln(p.out, t.Render())
		}
		if t.Length() < tableRows {
			return
		}
	}
}

func (p *printer) tableRow() table.Row {
	row := make(table.Row, len(p.rows.Columns))
	for c, cell := range p.rows.Cells() {
		switch content := string(client.Text(cell)); {
		case client.IsNull(cell):
			row[c] = "NULL"
		case p.rows.JobID == "":
			// The JobManager's own text, such as a plan, is laid out in lines.
			row[c] = printableLines(strings.TrimSuffix(content, "\n"))
		default:
			row[c] = printable(content)
		}
	}
	return row
}

// newTable returns a table in which the columns at the given positions are aligned to the right.
func newTable(header table.Row, rightAligned ...int) table.Writer {
	t := table.NewWriter()
	t.Style().Format.Header = text.FormatDefault
	t.AppendHeader(header)
	var columns []table.ColumnConfig
	for _, c := range rightAligned {
		columns = append(columns, table.ColumnConfig{Number: c + 1, Align: text.AlignRight, AlignHeader: text.AlignRight})
	}
	t.SetColumnConfigs(columns)
	return t
}
