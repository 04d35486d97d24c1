// Package exec runs the vertices of a job graph: operators, the pipelines that chain them, and the exchanges between tasks.
// It may import connector and the folders below that, and never sees SQL.
package exec
