package writing

import "testing"

const (
	pair       = "(name STRING, depth INT)"
	insertPair = "INSERT INTO t# VALUES ('Brent', 50)"
	noRows     = " AS SELECT 1 AS depth, 'x' || '' AS site WHERE FALSE"
)

var (
	pairCSV     = create(pair, "wells", "csv")
	inferredCSV = create("", "wells", "csv")
	firstPair   = "INSERT INTO u# VALUES ('Troll', 7)"
)

var appends = []scenario{
	{name: "to another format", files: files{"wells/a.json": `{"depth":7}`}, sql: []string{depthCSV, insert}, refusal: "a.json"},
	{name: "to own files of another format", sql: []string{other(create(pair, "wells", "parquet")), firstPair, create(pair, "wells", "json"), insertPair}, refusal: ".parquet"},
	{name: "to another format without extension", files: files{"wells/000000_0": "7\n"}, sql: []string{create(depth, "wells", "parquet"), insert}, refusal: "000000_0"},
	{name: "flat to partitions", files: files{"wells/site=x/a.csv": "7\n"}, sql: []string{depthCSV, insert}, refusal: "site="},
	{name: "partitions to flat", files: files{"wells/a.csv": "7,x\n"}, sql: []string{sitesCSV, "INSERT INTO t# VALUES (50, 'y')"}, refusal: "site"},
	{
		name: "partitions in another order", files: files{"wells/rig=1/site=x/a.csv": "7\n"},
		sql: []string{create("(depth INT, site STRING, rig INT) PARTITIONED BY (site, rig)", "wells", "csv"), "INSERT INTO t# VALUES (50, 'y', 2)"}, refusal: "rig",
	},
	{name: "to Delta", files: files{"wells/a.json": `{"depth":7}`, "wells/_delta_log/0.json": "{}"}, sql: []string{depthJSON, insert}, refusal: "Delta"},
	{name: "to Iceberg", files: files{"wells/metadata/v1.metadata.json": "{}"}, sql: []string{create(depth, "wells/data", "parquet"), insert}, refusal: "Iceberg"},
	{name: "to Hudi", files: files{"wells/.hoodie/hoodie.properties": "a=b"}, sql: []string{depthCSV, insert}, refusal: "Hudi"},
	{name: "with another delimiter", sql: []string{other(pairCSV), firstPair, create(pair, "wells", "csv", "csv.field-delimiter", "|"), insertPair}, refusal: "csv.field-delimiter"},
	{name: "with a header", sql: []string{other(pairCSV), firstPair, create(pair, "wells", "csv", "csv.header", "true"), insertPair}, refusal: "csv.header"},
	{name: "with another NULL", sql: []string{other(pairCSV), firstPair, create(pair, "wells", "csv", "csv.null-literal", "Troll"), insertPair}, refusal: "csv.null-literal"},
	{
		name: "with columns in another order",
		sql:  []string{other(pairCSV), firstPair, create("(depth INT, name STRING)", "wells", "csv"), "INSERT INTO t# VALUES (50, 'Brent')"}, refusal: "another declaration",
	},
	{
		name: "with another type",
		sql:  []string{other(create(pair, "wells", "json")), firstPair, create("(name STRING, depth DATE)", "wells", "json"), "INSERT INTO t# VALUES ('Brent', NULL)"}, refusal: "depth",
	},
	{name: "with fewer CSV columns", files: files{"wells/a.csv": "name,depth\nTroll,7\n"}, sql: []string{depthCSV, insert}, refusal: "(name, depth)"},
	{
		name: "with fewer columns than a later file", files: files{"wells/a.csv": "depth\n7\n", "wells/b.csv": "depth,name\n8,Troll\n"},
		sql: []string{depthCSV, insert}, refusal: "(depth, name)",
	},

	{
		name: "to files that gained a column", files: files{"wells/a.csv": "name,sea\nTroll,1\n", "wells/b.csv": "name,sea,depth\nOseberg,1,8\n"},
		sql: []string{inferredCSV, "INSERT INTO t# VALUES ('Brent', 2, 50)"}, reads: both("Brent|2|50 Oseberg|1|8 Troll|1|<nil>"),
	},
	{
		name: "to inferred columns without a header", files: files{"wells/a.csv": "1,7\n2,8\n"},
		sql: []string{inferredCSV, "INSERT INTO t# VALUES (NULL, NULL), (3, 50)"}, reads: both("1|7 2|8 3|50 <nil>|<nil>"),
	},
	{
		name: "to inferred columns under a title", files: files{"wells/a.csv": "Survey of 2021\n\nname,depth\nTroll,7\nOseberg,8\n"},
		sql: []string{inferredCSV, insertPair, insertPair}, reads: both("Brent|50 Brent|50 Oseberg|8 Troll|7"),
	},
	{
		name: "to inferred partitions", files: files{"wells/rig=1/a.tsv": "name\tdepth\nTroll\t7\n"},
		sql: []string{inferredCSV, "INSERT INTO t# VALUES ('Total', 7, 1), (NULL, NULL, NULL)"}, reads: both("<nil>|<nil>|<nil> Total|7|1 Troll|7|1"),
	},
	{
		name: "a number to inferred partitions of text", files: files{"wells/site=x/a.csv": "name,depth\nTroll,7\n"},
		sql: []string{inferredCSV, "INSERT INTO t# VALUES ('a', 1, '07'), ('b', 2, 'NULL')"}, reads: both("Troll|7|x a|1|07 b|2|NULL"),
	},
	{
		name: "extremes to inferred numbers", files: files{"wells/a.csv": "name,bit\nTroll,8.5\n"},
		sql:   []string{inferredCSV, "INSERT INTO t# VALUES ('a', CAST('NaN' AS DOUBLE)), ('b', 1e300), ('c', 0.1e0 + 0.2e0), ('d', 9007199254740992e0 * 3)"},
		reads: both("Troll|8.5 a|NaN b|1e+300 c|0.30000000000000004 d|2.7021597764222976e+16"),
	},
	{
		name: "text to a column of inferred JSON that had none", files: files{"wells/a.json": `{"name":"Troll","rig":{"id":1},"tags":[]}`},
		sql: []string{create("", "wells", "json"), "INSERT INTO t# VALUES ('12', ROW(2), ARRAY['3'])"}, reads: map[string]string{"SELECT name, rig.id, tags[1] FROM t#": "12|2|3 Troll|1|<nil>"},
	},
	{
		name: "in the dialect of own files",
		sql:  []string{other(create(pair, "wells", "csv", "csv.field-delimiter", "|", "csv.header", "true")), firstPair, pairCSV, insertPair}, reads: both("Brent|50 Troll|7"),
	},
	{name: "in the dialect of other files", files: files{"wells/a.csv": "name;depth\nTroll;7\n"}, sql: []string{pairCSV, insertPair}, reads: both("Brent|50 Troll|7")},
	{name: "to other files without a header", files: files{"wells/a.csv": "Troll,7\nOseberg,8\n"}, sql: []string{pairCSV, insertPair}, reads: both("Brent|50 Oseberg|8 Troll|7")},
	{
		name:  "with a new and a wider column",
		sql:   []string{other(create(pair, "wells", "parquet")), firstPair, create("(name STRING, depth BIGINT, dry BOOLEAN)", "wells", "parquet"), "INSERT INTO t# VALUES ('Brent', 5000000000, TRUE)"},
		reads: both("Brent|5000000000|true Troll|7|<nil>"),
	},
	{
		name: "rows like no data to inferred columns", files: files{"wells/a.csv": "name,depth\nTroll,7\nOseberg,8\n"},
		sql: []string{
			inferredCSV, "INSERT INTO t# VALUES (NULL, NULL)", "INSERT INTO t# VALUES ('a', 1), ('b', 2), ('Total', 3)",
			"INSERT INTO t# VALUES ('# x', 4), ('NA', NULL), (NULL, NULL), (NULL, NULL)",
		},
		reads: both("# x|4 <nil>|<nil> <nil>|<nil> <nil>|<nil> NA|<nil> Oseberg|8 Total|3 Troll|7 a|1 b|2"),
	},
	{
		name: "the header's words to inferred columns", files: files{"wells/a.csv": "name,sea\nTroll,North\n"},
		sql: []string{inferredCSV, "INSERT INTO t# VALUES ('a', 'b'), ('name', 'sea')"}, reads: both("Troll|North a|b name|sea"),
	},
	{
		name: "to inferred columns in a local spelling", files: files{"wells/a.csv": "day;bit\n25.03.2021;8,5\n"},
		sql:   []string{inferredCSV, "INSERT INTO t# VALUES (DATE '2021-01-02', 1.234)"},
		reads: map[string]string{"SELECT CAST(`day` AS STRING), bit FROM t#": "2021-01-02|1.234 2021-03-25|8.5"},
	},
	{
		name: "to inferred JSON", files: files{"wells/a.json": `{"name":"Troll","depth":7,"note":null}`},
		sql: []string{create("", "wells", "json"), "INSERT INTO t# VALUES ('NA', NULL, '12'), (NULL, NULL, NULL)"}, reads: both("<nil>|<nil>|<nil> NA|<nil>|12 Troll|7|<nil>"),
	},
}

var readsByPath = []scenario{
	{
		name: "CSV without a header",
		sql:  []string{create("(name STRING, code STRING)", "wells", "csv"), "INSERT INTO t# VALUES ('name', 'code'), ('Troll', '1.10')"},
		reads: map[string]string{
			"SELECT name, code FROM '@/wells'": "Troll|1.10 name|code", "SELECT name FROM '@/wells/*.csv'": "Troll name", "SELECT code FROM '@/w*/*.csv'": "1.10 code",
		},
	},
	{
		name:  "one partition",
		sql:   []string{create("(name STRING, site STRING) PARTITIONED BY (site)", "wells", "csv"), "INSERT INTO t# VALUES ('Troll', '07'), ('Brent', '8')"},
		reads: map[string]string{"SELECT name FROM '@/wells/site=07'": "Troll", "SELECT * FROM '@/wells'": "Brent|8 Troll|07"},
	},
	{
		name:  "a row that is spelled like the header",
		sql:   []string{create("(missing INT)", "wells", "csv", "csv.header", "true", "csv.null-literal", "missing"), "INSERT INTO t# VALUES (7), (NULL)"},
		reads: both("7 <nil>"),
	},
	{
		name:  "NaN beside a decimal comma",
		sql:   []string{create("(bit DOUBLE)", "wells", "csv", "csv.decimal-separator", ","), "INSERT INTO t# VALUES (8.5), (CAST('NaN' AS DOUBLE)), (NULL)"},
		reads: both("8.5 <nil> NaN"),
	},
	{name: "empty CSV", sql: []string{create("", "wells", "csv", "csv.header", "false") + noRows}, reads: emptyByPath},
	{name: "empty JSON", sql: []string{create("", "wells", "json") + noRows}, reads: emptyByPath},
	{name: "empty Parquet", sql: []string{create("", "wells", "parquet") + noRows}, reads: emptyByPath},
	{name: "empty partitions", sql: []string{create("PARTITIONED BY (site)", "wells", "parquet") + noRows}, reads: emptyByPath},
	{name: "emptied partitions", sql: []string{sitesCSV, "INSERT INTO t# VALUES (7, 'x')", "INSERT OVERWRITE t# PARTITION (site = 'x') SELECT 1 WHERE FALSE"}, reads: emptyByPath},
}

var emptyByPath = map[string]string{"SELECT COUNT(*), SUM(depth), MAX(site) FROM '@/wells'": "0|<nil>|<nil>"}

func TestAppendKeepsTheTableReadable(t *testing.T)     { runLocally(t, appends) }
func TestAppendKeepsTheTableReadableOnS3(t *testing.T) { runOnS3(t, appends) }
func TestOwnFilesReadByPath(t *testing.T)              { runLocally(t, readsByPath) }
func TestOwnFilesReadByPathOnS3(t *testing.T)          { runOnS3(t, readsByPath) }
