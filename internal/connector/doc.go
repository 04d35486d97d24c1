// Package connector says what a table is.
package connector
