// Command udf is an example bundle, with a function of each kind:
//
//	client bundle build ./examples/udf -o example.bundle
package main

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/flottdb/flott/pkg/udf"
)

func init() {
	udf.Scalar("add_one", addOne)
	udf.Scalar("reverse_text", reverseText)
	udf.Aggregate("geometric_mean", (*logSum).add, (*logSum).merge, (*logSum).mean)
	udf.Table("split_words", splitWords)
}

// A bundle's main is never run.
func main() {}

func addOne(x int32) (int32, error) {
	if x == math.MaxInt32 {
		return 0, errors.New("the result does not fit an INT")
	}
	return x + 1, nil
}

func reverseText(text string) (string, error) {
	runes := []rune(text)
	slices.Reverse(runes)
	return string(runes), nil
}

type logSum struct {
	sum   float64
	count int64
}

func (s *logSum) add(x float64) error {
	if x <= 0 {
		return errors.New("a value is not positive")
	}
	s.sum += math.Log(x)
	s.count++
	return nil
}

func (s *logSum) merge(other *logSum) error {
	s.sum += other.sum
	s.count += other.count
	return nil
}

func (s *logSum) mean() (udf.Null[float64], error) {
	if s.count == 0 {
		return udf.Null[float64]{}, nil
	}
	return udf.Some(math.Exp(s.sum / float64(s.count))), nil
}

type word struct {
	Word    string
	Ordinal int32
}

func splitWords(text string, emit func(word) bool) error {
	for i, w := range strings.Fields(text) {
		if !emit(word{w, int32(i + 1)}) {
			break
		}
	}
	return nil
}
