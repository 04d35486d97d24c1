// Package sql turns SQL text into a job graph or a change of the catalog. A query passes through its subpackages
// in order: syntax, binder, optimizer and fragmenter.
// It may import connector and the folders below that. It meets exec only in the job graph.
package sql
