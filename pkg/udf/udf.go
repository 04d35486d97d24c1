// Package udf makes Go functions callable from SQL. A main package registers them in init,
// and "client bundle build" turns it into a bundle:
//
//	func init() { udf.Scalar("add_one", addOne) }
//
//	func addOne(x int32) (int32, error) { return x + 1, nil }
//
//	func main() {}
//
// The functions are ordinary Go, and are tested as such. Registration panics on a signature that SQL cannot call.
//
// # Types
//
// A value is a bool (BOOLEAN), int8 (TINYINT), int16 (SMALLINT), int32 (INT), int64 or int (BIGINT), float32 (FLOAT),
// float64 (DOUBLE), string (STRING), []byte (BYTES), [Date], time.Time (TIMESTAMP, read and written as UTC),
// [Decimal], or a [Null] of one of those. An argument of any other struct type stands for one SQL parameter
// for each field, so a function can have any number of them, and struct{} stands for none.
//
// A function is not called for a row that has NULL for a parameter which is not a [Null]: a scalar function
// then gives NULL, an aggregate skips the row, and a table function gives no rows. An error fails the query.
package udf

import (
	"reflect"
	"time"
)

// Null is a value that may be NULL, which the zero Null is.
type Null[T any] struct {
	Value T
	Valid bool
}

// Some returns a Null that holds a value.
func Some[T any](value T) Null[T] { return Null[T]{Value: value, Valid: true} }

func (Null[T]) nullType() reflect.Type { return reflect.TypeFor[Null[T]]() }

// Date is a DATE: the number of days since 1970-01-01.
type Date int32

// Time returns the start of the day in UTC.
func (d Date) Time() time.Time { return time.Unix(int64(d)*24*60*60, 0).UTC() }

// Decimal is a DECIMAL without its point: 12.50 is 1250 at scale 2. A function that uses it needs [Decimals].
type Decimal int64

// Option changes how a function is registered.
type Option func(*function)

// NonDeterministic marks a function that may give different results for the same arguments.
func NonDeterministic() Option { return func(f *function) { f.nonDeterministic = true } }

// Decimals gives the SQL type of every [Decimal] in the function's signature. The precision is at most 18.
func Decimals(precision, scale int) Option {
	return func(f *function) { f.precision, f.scale = precision, scale }
}

// Scalar registers a function that gives one value for each row.
func Scalar[A, R any](name string, fn func(A) (R, error), options ...Option) {
	f := newFunction(name, "scalar", options)
	args, results := parameters[A](f), result[R](f)
	f.serve = func(r request) ([]byte, error) {
		in := args.read(r.body)
		out := results.resize(len(in))
		if err := apply(fn, in, out, results); err != nil {
			return nil, err
		}
		return results.reply(), nil
	}
	register(f)
}

// apply makes four calls a turn where it can, since a turn of a loop is costly in WebAssembly.
func apply[A, R any](fn func(A) (R, error), in []A, out []R, results *rows[R]) (err error) {
	i := 0
	for ; !results.hasBytes && i+4 <= len(in); i += 4 {
		args, values := (*[4]A)(in[i:]), (*[4]R)(out[i:])
		if values[0], err = fn(args[0]); err != nil {
			return err
		}
		if values[1], err = fn(args[1]); err != nil {
			return err
		}
		if values[2], err = fn(args[2]); err != nil {
			return err
		}
		if values[3], err = fn(args[3]); err != nil {
			return err
		}
	}
	for ; i < len(in); i++ {
		if out[i], err = fn(in[i]); err != nil {
			return err
		}
		results.detach(i)
	}
	return nil
}

// Scalar2 is [Scalar] for a function of two arguments.
func Scalar2[A, B, R any](name string, fn func(A, B) (R, error), options ...Option) {
	Scalar(name, func(args struct {
		a A
		b B
	}) (R, error) {
		return fn(args.a, args.b)
	}, options...)
}

// Scalar3 is [Scalar] for a function of three arguments.
func Scalar3[A, B, C, R any](name string, fn func(A, B, C) (R, error), options ...Option) {
	Scalar(name, func(args struct {
		a A
		b B
		c C
	}) (R, error) {
		return fn(args.a, args.b, args.c)
	}, options...)
}
