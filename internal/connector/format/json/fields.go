package json

import (
	"errors"
	"fmt"
	"strings"

	"github.com/flottdb/flott/internal/data/types"
)

// maxSpellings bounds the keys that a fieldIndex remembers, since keys may be data.
const maxSpellings, maxSpellingBytes = 2 * maxColumns, 256

// spelling is a key as the file has it, with its quotes, and the field that it stands for.
type spelling struct {
	quoted string
	// field is -1 for a key that names none. A loose spelling differs from the field's name in letter case.
	field int
	loose bool
	// garbled marks a key that cannot be decoded, and so may have been meant for any field.
	garbled bool
	// next is the key that last followed this one. Objects mostly repeat their order, which saves a look-up.
	next *spelling
}

// fieldIndex finds the values of a record's columns, or of a ROW's fields, in an object.
type fieldIndex struct {
	fields []types.Field
	// exact counts the first fields, which match only in their own letter case.
	exact     int
	spellings map[string]*spelling
	first     spelling

	// places has the position of each field's value in the last object: 0 if there is none, and negated if there are two.
	places, loosePlaces []int32
	// stranger is the position of the object's first key that names no field and is not null, and garbled that of a
	// garbled key. Either is 0 if there is none.
	stranger, garbled int
}

func newFieldIndex(fields []types.Field, exact int) *fieldIndex {
	return &fieldIndex{
		fields: fields, exact: exact, spellings: map[string]*spelling{},
		places: make([]int32, len(fields)), loosePlaces: make([]int32, len(fields)),
	}
}

// scan checks an object as scanner.value does, and notes where its fields are.
func (x *fieldIndex) scan(s *scanner, at int) int {
	b := s.padded
	clear(x.places)
	x.stranger, x.garbled = 0, 0
	previous, anyLoose := &x.first, false
	at, more := enter(b, at)
	for more {
		keyAt, key := at, previous.next
		if key != nil && len(b)-at > len(key.quoted) && string(b[at:at+len(key.quoted)]) == key.quoted {
			at += len(key.quoted)
		} else {
			if at = skipKey(b, at); at < 0 {
				return at
			}
			key = x.follow(previous, b[keyAt:at])
		}
		if at = skipColon(b, at); at < 0 {
			return at
		}
		switch {
		case key.loose:
			if !anyLoose {
				clear(x.loosePlaces)
			}
			anyLoose = true
			note(&x.loosePlaces[key.field], at)
		case key.field >= 0:
			note(&x.places[key.field], at)
		case key.garbled:
			x.garbled = keyAt
		case x.stranger == 0 && b[at] != 'n':
			x.stranger = keyAt
		}
		if at = s.value(at, 1); at < 0 {
			return at
		}
		previous = key
		at, more = advance(b, at, '}')
	}
	for f := 0; anyLoose && f < len(x.places); f++ {
		if x.places[f] == 0 {
			x.places[f] = x.loosePlaces[f]
		}
	}
	return at
}

func note(place *int32, at int) {
	if *place != 0 {
		at = -at
	}
	*place = int32(at)
}

// follow looks up a key, and expects it after previous from now on.
func (x *fieldIndex) follow(previous *spelling, quoted []byte) *spelling {
	key := x.spellings[string(quoted)]
	if key == nil {
		key = x.resolve(quoted)
		if len(x.spellings) == maxSpellings || len(quoted) > maxSpellingBytes {
			return key
		}
		key.quoted = string(quoted)
		x.spellings[key.quoted] = key
	}
	previous.next = key
	return key
}

func (x *fieldIndex) resolve(quoted []byte) *spelling {
	decoded, err := appendUnescaped(nil, quoted[1:len(quoted)-1])
	if err != nil {
		return &spelling{field: -1, garbled: true}
	}
	name, similar, last := string(decoded), 0, 0
	for f, field := range x.fields {
		if field.Name == name {
			return &spelling{field: f}
		}
		if f >= x.exact && strings.EqualFold(field.Name, name) {
			similar, last = similar+1, f
		}
	}
	if similar == 1 {
		return &spelling{field: last, loose: true}
	}
	return &spelling{field: -1}
}

var (
	errRepeated = errors.New("the object has this key more than once; set '" + optionIgnoreErrors + "' = 'true' to read it as NULL")
	errMissing  = errors.New("the object lacks this field, and '" + optionFailOnMissing + "' is set")
)

// checkKeys returns the fault in the keys of the last object, if any, with its position. With complete set, the fields
// claim to be all that there are.
func (x *fieldIndex) checkKeys(b []byte, complete bool) (int, error) {
	switch {
	case x.garbled > 0:
		_, err := appendUnescaped(nil, b[x.garbled+1:skipString(b, x.garbled)-1])
		return x.garbled, err
	case x.stranger > 0 && complete:
		key := b[x.stranger:skipString(b, x.stranger)]
		return x.stranger, fmt.Errorf("the field %.100s is not among those inferred from the first records; %s", key, widenAdvice)
	default:
		return 0, nil
	}
}
