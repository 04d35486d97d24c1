//go:build invariants

package memory

func init() { Poison() }
