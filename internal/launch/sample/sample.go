// Package sample generates the small data set that `make run` and the cluster's tests query: a shop's products and sales.
package sample

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/flottdb/flott/internal/data/lexical"
)

// Query is a join with a group-by and a sort over the sample.
const Query = `SELECT p.category, COUNT(*) AS sales, SUM(s.quantity * p.price) AS revenue
FROM sales s JOIN products p ON s.product_id = p.id
WHERE s.sold_on >= DATE '2024-07-01'
GROUP BY p.category
ORDER BY revenue DESC`

const (
	saleCount    = 100_000
	rowGroupRows = 10_000
)

// Product is a row of products.csv.
type Product struct {
	Name, Category string
	PriceCents     int64
}

// Products returns the products. Their ids are their positions.
func Products() []Product {
	return []Product{
		{"Kettle", "Kitchen", 3490}, {"Frying pan", "Kitchen", 2750}, {"Whisk", "Kitchen", 499},
		{"Spade", "Garden", 2199}, {"Hose", "Garden", 1825}, {"Seed tray", "Garden", 350},
		{"Desk lamp", "Office", 4200}, {"Notebook", "Office", 275}, {"Stapler", "Office", 899},
		{"Tent", "Outdoors", 12900}, {"Compass", "Outdoors", 1550}, {"Flask", "Outdoors", 1999},
		{"Hammer", "Tools", 1475}, {"Drill", "Tools", 7900}, {"Tape measure", "Tools", 650},
	}
}

// Sale is a row of sales.parquet.
type Sale struct {
	ID        int64  `parquet:"id"`
	SoldOn    int32  `parquet:"sold_on,date"`
	Region    string `parquet:"region,dict"`
	ProductID int32  `parquet:"product_id"`
	Quantity  int32  `parquet:"quantity"`
}

// Sales returns a year of sales, the same every time.
func Sales() []Sale {
	random := rand.New(rand.NewPCG(1, 2))
	regions := []string{"north", "east", "south", "west"}
	newYear, products := int32(lexical.Days(2024, 1, 1)), int32(len(Products()))
	sales := make([]Sale, saleCount)
	for i := range sales {
		sales[i] = Sale{
			ID: int64(i), SoldOn: newYear + int32(i*366/saleCount), Region: regions[random.IntN(len(regions))],
			ProductID: random.Int32N(products), Quantity: 1 + random.Int32N(5),
		}
	}
	return sales
}

// Write puts the files into dir, an absolute path, and returns the statements that declare them as tables.
func Write(dir string) ([]string, error) {
	products, sales := filepath.Join(dir, "products.csv"), filepath.Join(dir, "sales.parquet")
	text := []byte("id,name,category,price\n")
	for id, p := range Products() {
		text = fmt.Appendf(text, "%d,%s,%s,%d.%02d\n", id, p.Name, p.Category, p.PriceCents/100, p.PriceCents%100)
	}
	if err := os.WriteFile(products, text, 0o666); err != nil {
		return nil, err
	}
	if err := parquet.WriteFile(sales, Sales(), parquet.MaxRowsPerRowGroup(rowGroupRows), parquet.Compression(&parquet.Snappy)); err != nil {
		return nil, err
	}
	return []string{
		"CREATE TABLE products (id INT, name STRING, category STRING, price DECIMAL(8,2))" + with(products, "csv"),
		"CREATE TABLE sales" + with(sales, "parquet"),
	}, nil
}

func with(path, format string) string {
	return fmt.Sprintf("\n  WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = '%s')", strings.ReplaceAll(path, "'", "''"), format)
}
