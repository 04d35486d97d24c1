// Package udf holds users' functions: their bundles, the sharing of those across a cluster, and the child processes that run them.
// It may import jobgraph and the folders below that.
package udf
