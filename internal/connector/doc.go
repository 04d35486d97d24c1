// Package connector says what a table is, and how its rows are read and written: the kinds of table, and the file formats.
// It may import compute and the folders below that, and reaches files only through fs.
package connector
