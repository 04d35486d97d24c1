// Package jobgraph is the model of the job graph, which the planner hands to the operators, and the checks that need neither.
// It may import fs, data and base.
package jobgraph
