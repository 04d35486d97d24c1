// Command faulty is a bundle whose functions fail in every way and cover every type.
package main

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/flottdb/flott/pkg/udf"
)

type everyType struct {
	Boolean   udf.Null[bool]
	Tiny      udf.Null[int8]
	Small     udf.Null[int16]
	Int       udf.Null[int32]
	Big       udf.Null[int64]
	Float     udf.Null[float32]
	Double    udf.Null[float64]
	Text      udf.Null[string]
	Bytes     udf.Null[[]byte]
	Day       udf.Null[udf.Date]
	Timestamp udf.Null[time.Time]
	Price     udf.Null[udf.Decimal] `udf:"unit_price"`
}

type texts struct{ all []string }

var kept [][]byte

func init() {
	udf.Scalar("add_one", func(x int32) (int32, error) { return x + 1, nil })
	udf.Scalar("or_zero", func(x udf.Null[int32]) (int32, error) { return x.Value, nil })
	udf.Scalar2("repeat_text", func(s string, n int) (string, error) { return strings.Repeat(s, n), nil })
	udf.Scalar("draw", func(struct{}) (float64, error) { return rand.Float64(), nil }, udf.NonDeterministic())
	udf.Table("echo", func(row everyType, emit func(everyType) bool) error { emit(row); return nil }, udf.Decimals(15, 2))
	udf.Table("count_from", func(n int64, emit func(struct{ N int64 }) bool) error {
		for emit(struct{ N int64 }{n}) {
			n++
		}
		return nil
	})
	udf.Aggregate("join_sorted",
		func(s *texts, text string) error { s.all = append(s.all, text); return nil },
		func(s, other *texts) error { s.all = append(s.all, other.all...); return nil },
		func(s *texts) (string, error) { slices.Sort(s.all); return strings.Join(s.all, ","), nil })

	udf.Scalar("spin", func(int32) (int32, error) {
		for {
		}
	})
	udf.Table("deaf", func(n int64, emit func(int64) bool) error {
		for {
			emit(n)
		}
	})
	udf.Scalar("boom", func(x int32) (int32, error) { panic("boom at " + strconv.Itoa(int(x))) })
	udf.Table("boom_rows", func(x int32, _ func(int32) bool) error { panic("boom at " + strconv.Itoa(int(x))) })
	udf.Scalar("refuse", func(x int32) (int32, error) { return 0, errors.New("refused " + strconv.Itoa(int(x))) })
	udf.Scalar("hog", func(int32) (int32, error) {
		for {
			kept = append(kept, make([]byte, 8<<20))
		}
	})
	udf.Scalar("recurse", recurse)
	udf.Scalar("quit", func(x int32) (int32, error) { syscall.Exit(int(x)); return 0, nil })
	udf.Scalar("bad_text", func(int32) (string, error) { return "\xff", nil })
	udf.Scalar("far_time", func(int32) (time.Time, error) { return time.Unix(1<<58, 0), nil })

	udf.Scalar("can_open", func(path string) (bool, error) {
		_, err := syscall.Open(path, syscall.O_RDONLY, 0)
		return err == nil, nil
	})
	udf.Scalar("has_descriptor", func(fd int32) (bool, error) {
		return syscall.Fstat(int(fd), new(syscall.Stat_t)) == nil, nil
	})
	udf.Scalar("environment", func(struct{}) (string, error) { return strings.Join(syscall.Environ(), " "), nil })
}

func recurse(x int32) (int32, error) {
	y, err := recurse(x + 1)
	return y + 1, err
}

func main() {}
