package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/cli/display"
	"github.com/flottdb/flott/internal/client"
	"github.com/flottdb/flott/internal/data/resultformat"
)

// outputFormat is the value of --format.
type outputFormat string

const (
	formatTable    outputFormat = "table"
	formatVertical outputFormat = "vertical"
	formatCSV      outputFormat = "csv"
	formatJSON     outputFormat = "json"
	formatJSONL    outputFormat = "jsonl"
)

func (f outputFormat) String() string { return string(f) }

func (outputFormat) Type() string { return "format" }

func (f *outputFormat) Set(name string) error {
	if name = strings.ToLower(name); !slices.Contains(formatNames(), name) {
		return errors.New("expected table, vertical, csv, json or jsonl")
	}
	*f = outputFormat(name)
	return nil
}

func formatNames() []string {
	return []string{string(formatTable), string(formatVertical), string(formatCSV), string(formatJSON), string(formatJSONL)}
}

const (
	// tableRows is the most rows in one table. A longer result is printed as several, so memory stays bounded.
	tableRows    = 10_000
	outputBuffer = 64 << 10
)

// printer writes one result.
type printer struct {
	out   *bufio.Writer
	width int  // of the terminal, or 0 for other output
	cut   bool // whether a table left out the end of a cell
	rows  *client.Rows
	count int
	err   error // of writing
}

// print writes rows to out, which leads to standard output, and returns how many there were.
func (a *app) print(ctx context.Context, out io.Writer, rows *client.Rows) (int, error) {
	p := &printer{width: terminalWidth(a.stdout), rows: rows}
	if p.width > 0 {
		out = portionWriter{ctx, out}
	}
	p.out = bufio.NewWriterSize(out, outputBuffer)
	switch a.format {
	case formatCSV:
		p.csv(a.escapeFormulas)
	case formatJSON:
		p.json()
	case formatJSONL:
		p.jsonLines()
	default:
		p.table(a.format == formatVertical)
	}
	err := cmp.Or(p.out.Flush(), rows.Err())
	if p.cut && err == nil {
		fmt.Fprintln(a.stderr, "Long cells were cut; format vertical shows them whole.")
	}
	return p.count, err
}

// portionWriter writes to a terminal a little at a time, so that Ctrl-C stops a long result at once.
type portionWriter struct {
	ctx context.Context
	out io.Writer
}

func (w portionWriter) Write(data []byte) (written int, err error) {
	const portion = 4 << 10
	for written < len(data) && err == nil {
		if w.ctx.Err() != nil {
			// The terminal has dropped what it had not shown yet, perhaps in the middle of a line.
			_, _ = io.WriteString(w.out, "\n")
			return written, w.ctx.Err()
		}
		var n int
		n, err = w.out.Write(data[written:min(written+portion, len(data))])
		written += n
	}
	return written, err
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
	if p.width > 0 {
		data = []byte(display.Printable(string(data)))
	}
	_, p.err = p.out.Write(append(data, ending...))
}

func comma(line []byte, index int) []byte {
	if index > 0 {
		return append(line, ',')
	}
	return line
}

func (p *printer) csv(escapeFormulas bool) {
	appendField := resultformat.AppendCSVField
	if escapeFormulas {
		appendField = appendInertField
	}
	var header []byte
	for c, column := range p.rows.Columns {
		header = appendField(comma(header, c), []byte(column.Name))
	}
	p.write(header, "\n")
	for p.next() {
		line := p.out.AvailableBuffer()
		for c, cell := range p.rows.Cells() {
			if line = comma(line, c); !client.IsNull(cell) {
				line = appendField(line, client.Text(cell))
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

func (p *printer) table(vertical bool) {
	var columns []display.Column
	for _, column := range p.rows.Columns {
		kind, _, _ := strings.Cut(column.Type, "(")
		numeric := slices.Contains([]string{"TINYINT", "SMALLINT", "INT", "BIGINT", "FLOAT", "DOUBLE", "DECIMAL"}, kind)
		columns = append(columns, display.Column{Name: display.Printable(column.Name), Right: numeric, Whole: numeric})
	}
	for {
		t := display.Table{Columns: columns, Before: p.count}
		for len(t.Rows) < tableRows && p.next() {
			t.Add(p.tableRow()...)
		}
		if len(t.Rows) > 0 || p.count == 0 && p.rows.Err() == nil {
			_, p.err = p.out.WriteString(p.layOut(&t, vertical))
		}
		if len(t.Rows) < tableRows {
			return
		}
	}
}

func (p *printer) layOut(t *display.Table, vertical bool) string {
	switch {
	case vertical:
		return t.Vertical(p.width)
	case p.width == 0:
		return t.Full()
	}
	shown, cut := t.Fit(p.width)
	p.cut = p.cut || cut
	return shown
}

func (p *printer) tableRow() []string {
	row := make([]string, len(p.rows.Columns))
	for c, cell := range p.rows.Cells() {
		switch content := string(client.Text(cell)); {
		case client.IsNull(cell):
			row[c] = "NULL"
		case p.rows.JobID == "" && p.width == 0:
			// The JobManager's own text is laid out in lines. On a terminal, a name with a line break would pass for two rows.
			row[c] = display.PrintableLines(strings.TrimSuffix(content, "\n"))
		default:
			row[c] = display.Printable(content)
		}
	}
	return row
}

// render lays a table of the client's own out for standard output.
func (a *app) render(t *display.Table) string {
	return (&printer{width: terminalWidth(a.stdout)}).layOut(t, false)
}

// numbers returns a column of numbers.
func numbers(name string) display.Column { return display.Column{Name: name, Right: true, Whole: true} }
