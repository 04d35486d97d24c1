// Package base holds what knows nothing of queries, such as configuration, telemetry and tokens.
// It imports no other folder.
package base
