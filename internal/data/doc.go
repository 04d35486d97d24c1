// Package data is what values are made of: types, vectors, their memory and spill files, and their forms as text and on the wire.
// It may import only base.
package data
