//go:build chaos && linux

package chaos

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/parquet-go/parquet-go"
)

const (
	saleCount, shopCount, regionCount = 100_000, 10_000, 50
	// variants is how many forms a large query has. Each one's answer is worked out once.
	variants = 4
)

type sale struct {
	ID     int64  `parquet:"id"`
	Shop   int64  `parquet:"shop"`
	Amount int64  `parquet:"amount"`
	Note   string `parquet:"note"`
}

// data is the content of the tables sales and shops. A tenth of the sales name no shop, and no two have the same note.
type data struct {
	sales, byNote []sale
	// regions has the region of each shop.
	regions []int64
	// answers maps the text of a query to its digest.
	answers sync.Map
}

func (r *run) writeData() *data {
	random, d := r.random(0, 2), &data{}
	var shops []byte
	for shop := range shopCount {
		d.regions = append(d.regions, random.Int64N(regionCount))
		shops = fmt.Appendf(shops, "%d,%d\n", shop, d.regions[shop])
	}
	for id := range int64(saleCount) {
		note := strings.Repeat(fmt.Sprintf("n%015x", random.Uint64()>>4), 5) + fmt.Sprint(id)
		d.sales = append(d.sales, sale{ID: id, Shop: random.Int64N(shopCount * 10 / 9), Amount: random.Int64N(10_000), Note: note})
	}
	d.byNote = slices.SortedFunc(slices.Values(d.sales), func(a, b sale) int { return cmp.Compare(a.Note, b.Note) })
	dir := r.mkdir("tables")
	r.must(os.WriteFile(filepath.Join(dir, "shops.csv"), shops, 0o600))
	r.must(parquet.WriteFile(filepath.Join(dir, "sales.parquet"), d.sales, parquet.MaxRowsPerRowGroup(10_000), parquet.Compression(&parquet.Snappy)))
	r.declare("shops (shop BIGINT, region BIGINT)", filepath.Join(dir, "shops.csv"), "csv")
	r.declare("sales", filepath.Join(dir, "sales.parquet"), "parquet")
	return d
}

var hashSeed = maphash.MakeSeed()

// digest stands for a result, whose rows are values joined by commas.
type digest struct {
	ordered bool
	rows    int
	hash    uint64
}

func (d *digest) add(row string) {
	if d.rows++; d.ordered {
		d.hash *= 1099511628211
	}
	d.hash += maphash.String(hashSeed, row)
}

// kind is a family of statements.
type kind struct {
	name   string
	weight int
	// The statement has one verb, for a number below choices.
	sql     string
	choices int64
	ordered bool
	// rows works out the result of a query.
	rows func(d *data, n int64, emit func(values ...any))
	// perform stands in for sql and rows where the answer depends on earlier writes.
	perform func(*run, order) bool
}

func (k *kind) want(d *data, n int64) digest {
	sql := fmt.Sprintf(k.sql, n)
	if known, ok := d.answers.Load(sql); ok {
		return known.(digest)
	}
	want := digest{ordered: k.ordered}
	k.rows(d, n, func(values ...any) { want.add(rowOf(values...)) })
	d.answers.Store(sql, want)
	return want
}

func rowOf(values ...any) string {
	return fmt.Sprintf(strings.Repeat(",%v", len(values))[1:], values...)
}

var (
	lookUp = &kind{
		name: "look-up", weight: 6, choices: saleCount,
		sql:  "SELECT shop, amount FROM sales WHERE id = %d",
		rows: func(d *data, n int64, emit func(...any)) { emit(d.sales[n].Shop, d.sales[n].Amount) },
	}
	write       = &kind{name: "INSERT", weight: 3, perform: (*run).insert}
	largeResult = &kind{
		name: "large result", weight: 3, choices: variants,
		sql: "SELECT id, amount, note FROM sales WHERE id %% 4 <> %d",
		rows: func(d *data, n int64, emit func(...any)) {
			for _, s := range d.sales {
				if s.ID%4 != n {
					emit(s.ID, s.Amount, s.Note)
				}
			}
		},
	}
	spillingSort = &kind{
		name: "spilling sort", weight: 2, choices: variants, ordered: true,
		sql: "SELECT id, note FROM sales ORDER BY note || note DESC LIMIT 5000 OFFSET 9%d000",
		rows: func(d *data, n int64, emit func(...any)) {
			for i := range int64(5000) {
				s := d.byNote[saleCount-1-90_000-1000*n-i]
				emit(s.ID, s.Note)
			}
		},
	}
	kinds = []*kind{
		lookUp, write, largeResult, spillingSort,
		{
			name: "large sorted result", weight: 2, choices: variants, ordered: true,
			sql: "SELECT id, note FROM sales WHERE id %% 4 <> %d ORDER BY note",
			rows: func(d *data, n int64, emit func(...any)) {
				for _, s := range d.byNote {
					if s.ID%4 != n {
						emit(s.ID, s.Note)
					}
				}
			},
		},
		{
			name: "join", weight: 6, choices: variants, ordered: true,
			sql: `SELECT region, COUNT(*) AS n, SUM(amount) AS total FROM sales JOIN shops ON sales.shop = shops.shop
				WHERE region %% 4 <> %d GROUP BY region ORDER BY region`,
			rows: func(d *data, n int64, emit func(...any)) {
				var counts, totals [regionCount]int64
				for _, s := range d.sales {
					if s.Shop < shopCount {
						counts[d.regions[s.Shop]]++
						totals[d.regions[s.Shop]] += s.Amount
					}
				}
				for region := range int64(regionCount) {
					if region%4 != n {
						emit(region, counts[region], totals[region])
					}
				}
			},
		},
		{
			name: "aggregate", weight: 4, choices: variants,
			sql: "SELECT shop, COUNT(*) AS n, MAX(amount) AS most FROM sales WHERE id %% 4 <> %d GROUP BY shop",
			rows: func(d *data, n int64, emit func(...any)) {
				counts, most := map[int64]int64{}, map[int64]int64{}
				for _, s := range d.sales {
					if s.ID%4 != n {
						counts[s.Shop], most[s.Shop] = counts[s.Shop]+1, max(most[s.Shop], s.Amount)
					}
				}
				for shop, count := range counts {
					emit(shop, count, most[shop])
				}
			},
		},
		{
			name: "spilling join", weight: 2, choices: variants,
			sql: `SELECT COUNT(*) AS n, COUNT(b.id) AS matched, SUM(b.amount) AS total
				FROM sales a LEFT JOIN (SELECT * FROM sales WHERE id %% 4 <> %d) b ON a.note = b.note`,
			rows: func(d *data, n int64, emit func(...any)) {
				var matched, total int64
				for _, s := range d.sales {
					if s.ID%4 != n {
						matched, total = matched+1, total+s.Amount
					}
				}
				emit(saleCount, matched, total)
			},
		},
		{
			name: "window", weight: 1, choices: variants,
			sql: "SELECT SUM(place * amount) AS total FROM (SELECT amount, ROW_NUMBER() OVER (ORDER BY note) + %d AS place FROM sales)",
			rows: func(d *data, n int64, emit func(...any)) {
				var total int64
				for i, s := range d.byNote {
					total += (int64(i) + 1 + n) * s.Amount
				}
				emit(total)
			},
		},
		{name: "read of the writes", weight: 3, perform: (*run).audit},
	}
)

func drawKind(random *rand.Rand) *kind {
	total := 0
	for _, k := range kinds {
		total += k.weight
	}
	for i, lot := 0, random.IntN(total); ; i++ {
		if lot -= kinds[i].weight; lot < 0 {
			return kinds[i]
		}
	}
}
