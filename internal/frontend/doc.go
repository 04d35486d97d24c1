// Package frontend is where callers arrive. Its session package runs their statements, and each other package translates one
// protocol or serves the console. It may import cluster and the folders below that.
package frontend
