// Package launch wires the parts into things that run: the daemons, the mini cluster in one process, and the demo's cluster of
// child processes. It decides nothing about a query. It may import every folder but cli.
package launch
