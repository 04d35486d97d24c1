package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/client"
)

// Row i of the small table is ("k" + i mod smallGroups, i * smallStep).
const smallRows, smallGroups, smallStep = 1000, 10, 1000

func smallQuery(above int) string {
	return "SELECT k, COUNT(*), SUM(v) FROM small WHERE v > " + strconv.Itoa(above) + " GROUP BY k ORDER BY k"
}

// lastRow is the JSON of the last row that smallQuery returns.
func lastRow(above int) []byte {
	count, sum := 0, 0
	for v := (smallRows - 1) * smallStep; v > above; v -= smallGroups * smallStep {
		count, sum = count+1, sum+v
	}
	return fmt.Appendf(nil, `["k%d",%d,%d]`, smallGroups-1, count, sum)
}

func newLiteral() int { return rand.N(smallRows * smallStep / 2) }

// smallCluster is a cluster with two TaskManagers and the small table.
type smallCluster struct {
	*cluster
	declaration string
}

func startSmallCluster(ctx context.Context, bin string, settings ...string) (smallCluster, error) {
	c, err := startCluster(ctx, bin, 2, settings...)
	if err != nil {
		return smallCluster{}, err
	}
	var rows []byte
	for i := range smallRows {
		rows = fmt.Appendf(rows, "k%d,%d\n", i%smallGroups, i*smallStep)
	}
	path := filepath.Join(c.dir, "small.csv")
	declaration := fmt.Sprintf("CREATE TABLE small (k STRING, v INT) WITH ('path' = %s, 'format' = 'csv')", quote(path))
	if err = os.WriteFile(path, rows, 0o600); err == nil {
		_, err = c.post(ctx, c.Address, declaration)
	}
	if err != nil {
		c.stop()
	}
	return smallCluster{c, declaration}, err
}

// query sends the small query as SQL.
func (c smallCluster) query(literal func() int) operation {
	return func(ctx context.Context) error {
		above := literal()
		answer, err := c.post(ctx, c.Address, smallQuery(above))
		return expect(answer, lastRow(above), err)
	}
}

// compile returns the job graph of the small query.
func (c smallCluster) compile(ctx context.Context) ([]byte, error) {
	path := filepath.Join(c.dir, "small.graph")
	if _, err := c.runClient(ctx, "compile", "-e", c.declaration+";"+smallQuery(0), "-o", path); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// submit sends the graph that compile returned and reads its result, as the client does under cfg.
func (c smallCluster) submit(graph []byte, cfg *config.Config) operation {
	return func(ctx context.Context) error {
		id, err := c.Client.Submit(ctx, client.Submission{Graph: graph, ReadOnly: true}, cfg)
		if err != nil {
			return err
		}
		rows, err := c.Client.Result(ctx, id, cfg)
		return expectLast(rows, lastRow(0), err)
	}
}

// selectOne runs the client program from start to exit.
func (c smallCluster) selectOne(args ...string) operation {
	return func(ctx context.Context) error {
		output, err := c.runClient(ctx, append([]string{"sql", "--format", "csv", "-e", "SELECT 1"}, args...)...)
		return expect(output, []byte("\n1"), err)
	}
}

// expectLast reads rows, unless err says that there are none, and checks the JSON of the last.
func expectLast(rows *client.Rows, want []byte, err error) error {
	if err != nil {
		return err
	}
	defer rows.Close()
	var last []byte
	for rows.Next() {
		last = fmt.Appendf(last[:0], "[%s]", bytes.Join(rows.Cells(), []byte(",")))
	}
	return expect(last, want, rows.Err())
}

func expect(answer, part []byte, err error) error {
	if err == nil && !bytes.Contains(answer, part) {
		return fmt.Errorf("wrong answer: %q lacks %q", answer, part)
	}
	return err
}
