// Package xslices has the operations on slices that package slices lacks.
package xslices

import "slices"

// Map returns what f gives for each item, in order. The result is never nil.
func Map[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

// AppendMissing appends each of the items that the list does not have yet.
func AppendMissing[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
