package syntax

import "testing"

var statementExamples = []example{
	{"CREATE TABLE t WITH ('a' = '1', 'b' = '2', 'a' = '3')", "(CreateTable t Options:[(Option Key:a Value:3) (Option Key:b Value:2)])"},
	{"CREATE TEMPORARY TABLE IF NOT EXISTS d.t (a INT NOT NULL COMMENT 'x', primary DATE, CONSTRAINT k PRIMARY KEY (a) NOT ENFORCED) COMMENT 'y' PARTITIONED BY (a)",
		"(CreateTable Temporary IfNotExists d.t Columns:[(ColumnDef a (TypeName INT NotNull) Comment:x) (ColumnDef primary DATE)] PrimaryKey:[a] Comment:y PartitionedBy:[a])"},
	{"CREATE TABLE t (a INT PRIMARY KEY NOT ENFORCED NOT NULL)", "(CreateTable t Columns:[(ColumnDef a (TypeName INT NotNull))] PrimaryKey:[a])"},
	{"CREATE TABLE t WITH () AS SELECT 1", "(CreateTable t As:(Select [1]))"},
	{"CREATE OR REPLACE TEMPORARY VIEW v (a) COMMENT 'c' AS /* x */ select  1 -- y\n;",
		"(CreateView OrReplace Temporary v Columns:[a] Comment:c (Select [1]) Text:select  1)"},
	{"CREATE DATABASE IF NOT EXISTS d COMMENT 'c' WITH ('k' = 'v')", "(CreateDatabase IfNotExists d Comment:c Options:[(Option Key:k Value:v)])"},
	{"DROP TEMPORARY VIEW IF EXISTS v", "(Drop VIEW Temporary IfExists v)"},
	{"DROP TABLE t", "(Drop TABLE t)"},
	{"DROP SCHEMA d CASCADE", "(Drop DATABASE Cascade d)"},
	{"USE c.d", "(Use c.d)"},
	{"USE CATALOG c", "(Use Catalog c)"},
	{"SHOW CATALOGS", "(Show CATALOGS)"},
	{"show tables in d not like 'a%'", "(Show TABLES d Filter:(ShowFilter Not Pattern:a%))"},
	{"SHOW USER FUNCTIONS ILIKE 'a'", "(Show USER FUNCTIONS Filter:(ShowFilter IgnoreCase Pattern:a))"},
	{"SHOW COLUMNS FROM t", "(Show COLUMNS t)"},
	{"SHOW CREATE TABLE t", "(Show CREATE TABLE t)"},
	{"SHOW CREATE VIEW v", "(Show CREATE VIEW v)"},
	{"SHOW CURRENT DATABASE", "(Show CURRENT DATABASE)"},
	{"DESC d.t", "(Describe d.t)"},
	{"DESCRIBE EXTENDED t", "(Describe t)"},
	{"DESCRIBE job", "(Describe job)"},
	{"DESCRIBE 'a.csv'", "(Describe (Select [(Star)] From:(FileRef Path:a.csv)))"},
	{"DESCRIBE SELECT 1", "(Describe (Select [1]))"},
	{"SET;", "(Set)"},
	{"SET 'a.b' = 'c;d'", "(Set Key:a.b Value:c;d)"},
	{"SET execution.batch-size=1", "(Set Key:execution.batch-size Value:1)"},
	{"SET a.in.b = 256mb -- c", "(Set Key:a.in.b Value:256mb)"},
	{"SET zone TO Europe/Berlin;", "(Set Key:zone Value:Europe/Berlin)"},
	{"RESET", "(Reset)"},
	{"RESET 'a.b'", "(Reset Key:a.b)"},
	{"EXPLAIN ANALYZE SELECT 1", "(Explain Analyze (Select [1]))"},
	{"EXPLAIN PLAN FOR (SELECT 1)", "(Explain (Select [1]))"},
}

func TestStatements(t *testing.T) { checkTrees(t, "", statementExamples, whole) }
