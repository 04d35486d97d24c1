// Package compute works on batches of values: expressions, functions and sorting.
// It may import udf and the folders below that. It knows no table, task or statement.
package compute
