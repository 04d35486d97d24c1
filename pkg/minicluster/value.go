package minicluster

import "github.com/flottdb/flott/internal/data/govalue"

// Column describes one column of a result by its Name and its Type, which is spelled as in SQL, such as "DECIMAL(15,2)".
type Column = govalue.Column

// Decimal is a string that holds an exact number in plain digits, such as "-12.50".
type Decimal = govalue.Decimal

// Entry is the Key and the Value of one entry of a MAP. Not every key, such as a []byte, could be the key of a Go map.
type Entry = govalue.Entry

// Field is the Name and the Value of one field of a ROW.
type Field = govalue.Field
