// Package cluster is the JobManager and the TaskManager proper: jobs, scheduling, results, checkpoints, election, stores and listeners.
// It knows job graphs, and no protocol of a client. It may import sql, exec and the folders below them.
package cluster
