package writing

import "testing"

const (
	depth     = "(depth INT)"
	bySite    = "(depth INT, site STRING) PARTITIONED BY (site)"
	overwrite = "INSERT OVERWRITE t# VALUES (50)"
	insert    = "INSERT INTO t# VALUES (50)"
)

var (
	depthCSV  = create(depth, "wells", "csv")
	depthJSON = create(depth, "wells", "json")
	sitesCSV  = create(bySite, "wells", "csv")
)

// both gives the rows that the table has by its name and by its path.
func both(want string) map[string]string {
	return map[string]string{"SELECT * FROM t#": want, "SELECT * FROM '@/wells'": want}
}

var refusedOverwrites = []scenario{
	{name: "linked directory", files: files{"safe/a.csv": "7\n", "wells/older": linkTo + "../safe"}, sql: []string{depthCSV, overwrite}, refusal: "@/wells/older is a symbolic link"},
	{name: "linked file", files: files{"safe/a.csv": "7\n", "wells/a.csv": linkTo + "../safe/a.csv"}, sql: []string{depthCSV, overwrite}, refusal: "@/wells/a.csv is a symbolic link"},
	{
		name: "linked partition", files: files{"safe/a.csv": "7\n", "wells/site=x": linkTo + "../safe"},
		sql: []string{sitesCSV, "INSERT OVERWRITE t# VALUES (50, 'x')"}, refusal: "symbolic link",
	},
	{name: "file that a link needs", files: files{"wells/a.csv": "7\n", "wells/newest.csv": linkTo + "a.csv"}, sql: []string{depthCSV, overwrite}, refusal: "newest.csv"},
	{name: "no extension", files: files{"wells/a.csv": "7\n", "wells/VERSION": "3\n"}, sql: []string{depthCSV, overwrite}, refusal: "VERSION"},
	{name: "no extension and no Parquet", files: files{"wells/LICENSE": "All rights reserved.\n"}, sql: []string{create(depth, "wells", "parquet"), overwrite}, refusal: "LICENSE"},
	{name: "empty and no extension", files: files{"wells/READY": ""}, sql: []string{create(depth, "wells", "parquet"), overwrite}, refusal: "READY"},
	{name: "text file", files: files{"wells/pin.txt": "1234\n"}, sql: []string{depthCSV, overwrite}, refusal: "pin.txt"},
	{name: "another format", files: files{"wells/a.json": `{"depth":7}`}, sql: []string{depthCSV, overwrite}, refusal: "a.json"},
	{name: "other CSV columns", files: files{"wells/staff.csv": "name,phone\nAda,555\n"}, sql: []string{depthCSV, overwrite}, refusal: "staff.csv"},
	{
		name: "other CSV columns of text", files: files{"wells/staff.csv": "name,phone\nAda,555\n"},
		sql: []string{create("(depth STRING)", "wells", "csv", "csv.ignore-parse-errors", "true"), overwrite}, refusal: "staff.csv",
	},
	{name: "other JSON keys", files: files{"wells/package.json": `{"name":"drill"}`}, sql: []string{depthJSON, overwrite}, refusal: "package.json"},
	{
		name: "stray in a partition that gets rows", files: files{"wells/site=x/a.csv": "7\n", "wells/site=x/TODO": "8\n"},
		sql: []string{sitesCSV, "INSERT OVERWRITE t# VALUES (50, 'x'), (60, 'y')"}, refusal: "TODO",
	},
	{name: "undeclared partitions", files: files{"wells/site=x/a.csv": "7\n"}, sql: []string{depthCSV, overwrite}, refusal: "site="},
	{
		name: "undeclared inner partitions", files: files{"wells/site=x/rig=1/a.csv": "7\n"},
		sql: []string{sitesCSV, "INSERT OVERWRITE t# PARTITION (site = 'x') VALUES (50)"}, refusal: "rig",
	},
	{name: "plain subdirectory", files: files{"wells/2019/a.csv": "7\n"}, sql: []string{depthCSV, overwrite}, refusal: "@/wells/2019"},
	{
		name: "written table inside",
		sql:  []string{other(create("", "wells/site=x", "csv")) + " AS SELECT 7 AS depth", "DROP TABLE u#", sitesCSV, "INSERT OVERWRITE t# VALUES (50, 'x')"}, refusal: "another table",
	},
	{
		name: "declared file inside", files: files{"wells/dry.csv": "7\n"},
		sql: []string{other(create(depth, "wells/dry.csv", "csv")), depthCSV, overwrite}, refusal: "u#",
	},
	{
		name: "declared glob inside", files: files{"wells/dry.csv": "7\n"},
		sql: []string{other(create(depth, "wells/d*.csv", "csv")), depthCSV, overwrite}, refusal: "u#",
	},
	{name: "declared table around", files: files{"all/wells/a.csv": "7\n"}, sql: []string{other(create(depth, "all", "csv")), create(depth, "all/wells", "csv"), overwrite}, refusal: "u#"},
	{
		name: "written table around",
		sql:  []string{other(sitesCSV), "INSERT INTO u# VALUES (7, 'x')", "DROP TABLE u#", create(depth, "wells/site=x", "csv"), overwrite}, refusal: "inside another table",
	},
	{name: "Delta", files: files{"wells/a.json": `{"depth":7}`, "wells/_delta_log/0.json": "{}"}, sql: []string{depthJSON, overwrite}, refusal: "Delta"},
	{name: "Delta without data", files: files{"wells/_delta_log/0.json": "{}"}, sql: []string{depthJSON, overwrite}, refusal: "Delta"},
	{name: "Delta inside", files: files{"wells/site=x/a.csv": "7\n", "wells/site=x/_delta_log/0.json": "{}"}, sql: []string{sitesCSV, "INSERT OVERWRITE t# VALUES (50, 'x')"}, refusal: "Delta"},
	{name: "Delta around", files: files{"wells/a.json": `{"depth":7}`, "_delta_log/0.json": "{}"}, sql: []string{depthJSON, overwrite}, refusal: "Delta"},
	{name: "Iceberg", files: files{"wells/data/a.json": `{"depth":7}`, "wells/metadata/v2.metadata.json": "{}"}, sql: []string{depthJSON, overwrite}, refusal: "Iceberg"},
	{
		name: "Iceberg's data", files: files{"wells/data/a.csv": "7\n", "wells/metadata/00001-ab.metadata.json": "{}"},
		sql: []string{create(depth, "wells/data", "csv"), overwrite}, refusal: "Iceberg",
	},
	{name: "Hudi", files: files{"wells/a.csv": "7\n", "wells/.hoodie/hoodie.properties": "a=b"}, sql: []string{depthCSV, overwrite}, refusal: "Hudi"},
	{
		name: "rewrite of inferred CSV", files: files{"wells/a.csv": "id,bit\n1,8.50\n2,12.25\n"},
		sql: []string{create("", "wells", "csv"), "INSERT OVERWRITE t# SELECT * FROM t# WHERE id = 1"}, refusal: "declare the columns",
	},
	{
		name: "rewrite of inferred JSON", files: files{"wells/a.json": `{"at":"2021-05-06T07:00:00+02:00"}`},
		sql: []string{create("", "wells", "json"), "INSERT OVERWRITE t# SELECT * FROM t#"}, refusal: "declare the columns",
	},
	{
		name: "rewrite by way of the path", files: files{"wells/a.csv": "id,bit\n1,8.50\n"},
		sql: []string{create("(id INT, bit STRING)", "wells", "csv"), "INSERT OVERWRITE t# SELECT * FROM '@/wells/*.csv'"}, refusal: "declare the columns",
	},
	{name: "CREATE TABLE AS over data", files: files{"wells/a.csv": "7\n"}, sql: []string{create("", "wells", "csv") + " AS SELECT 50 AS depth"}, refusal: "already has data"},
}

var overwrites = []scenario{
	{
		name:  "other programs' data",
		files: files{"wells/a.csv": "7\n", "wells/b.csv": "depth\n8\n", "wells/empty.csv": "", "wells/_SUCCESS": "", "wells/.notes": "x", "wells/a.csv.bak": "6\n"},
		sql:   []string{depthCSV, overwrite}, reads: both("50"), gone: []string{"wells/a.csv", "wells/b.csv", "wells/empty.csv"},
	},
	{name: "JSON lines", files: files{"wells/a.jsonl": `{"depth":7,"note":"x"}`}, sql: []string{depthJSON, overwrite}, reads: both("50"), gone: []string{"wells/a.jsonl"}},
	{
		name: "only partitions that get rows", files: files{"wells/site=x/a.csv": "7\n", "wells/site=y/a.csv": "8\n"},
		sql: []string{sitesCSV, "INSERT OVERWRITE t# VALUES (50, 'x')"}, reads: map[string]string{"SELECT * FROM t#": "50|x 8|y"}, gone: []string{"wells/site=x/a.csv"},
	},
	{
		name: "partition in another spelling", files: files{"wells/rig=07/a.csv": "7\n"},
		sql: []string{create("(depth INT, rig INT) PARTITIONED BY (rig)", "wells", "csv"), "INSERT OVERWRITE t# VALUES (50, 7)"}, reads: both("50|7"), gone: []string{"wells/rig=07/a.csv"},
	},
	{
		name: "named partition without rows",
		sql:  []string{sitesCSV, "INSERT INTO t# VALUES (7, 'x'), (8, 'y')", "INSERT OVERWRITE t# PARTITION (site = 'x') SELECT 1 WHERE FALSE"}, reads: both("8|y"),
	},
	{
		name: "path that is a link", files: files{"volume/a.csv": "7\n", "wells": linkTo + "volume"},
		sql: []string{depthCSV, overwrite}, reads: both("50"), gone: []string{"volume/a.csv"},
	},
	{
		name: "sibling with a longer name", files: files{"wells2/a.csv": "7\n"},
		sql: []string{other(create(depth, "wells2", "csv")), depthCSV, insert, overwrite}, reads: both("50"),
	},
	{name: "own files under new columns", sql: []string{other(create("", "wells", "csv")) + " AS SELECT 'x' AS a, 'y' AS b", depthCSV, overwrite}, reads: both("50")},
	{
		name: "rewrite of declared columns", files: files{"wells/a.csv": "id,bit\n1,8.50\n2,12.25\n"},
		sql:   []string{create("(id INT, bit STRING)", "wells", "csv"), "INSERT OVERWRITE t# SELECT * FROM t# WHERE id = 1"},
		reads: both("1|8.50"), gone: []string{"wells/a.csv"},
	},
	{
		name: "rewrite of recorded columns",
		sql: []string{
			other(create("(id INT, bit STRING)", "wells", "csv")), "INSERT INTO u# VALUES (1, '8.50'), (2, '9')",
			create("", "wells", "csv"), "INSERT OVERWRITE t# SELECT * FROM t# WHERE id = 1",
		},
		reads: both("1|8.50"),
	},
	{
		name: "inferred columns with new rows", files: files{"wells/a.csv": "id,bit\n1,8.50\n"},
		sql: []string{create("", "wells", "csv"), "INSERT OVERWRITE t# VALUES (2, 6.5)"}, reads: both("2|6.5"), gone: []string{"wells/a.csv"},
	},
}

func TestRefusedOverwriteChangesNoFile(t *testing.T)     { runLocally(t, refusedOverwrites) }
func TestRefusedOverwriteChangesNoFileOnS3(t *testing.T) { runOnS3(t, refusedOverwrites) }
func TestOverwriteReplacesOnlyData(t *testing.T)         { runLocally(t, overwrites) }
func TestOverwriteReplacesOnlyDataOnS3(t *testing.T)     { runOnS3(t, overwrites) }
