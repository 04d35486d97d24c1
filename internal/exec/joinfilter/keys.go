package joinfilter

import (
	"math"

	"github.com/flottdb/flott/internal/data/memory"
	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

// keys is what is known of the keys in some build rows, NULL aside.
type keys struct {
	// least and greatest bound keys that are ordered. Of any others they tell only whether there are none.
	least, greatest int64
	// values has every key, or its hash if keys are not ordered, unless there were too many.
	values  []int64
	tooMany bool
}

var (
	noKeys  = keys{least: math.MaxInt64, greatest: math.MinInt64}
	anyKeys = keys{least: math.MinInt64, greatest: math.MaxInt64, tooMany: true}
)

// ordered reports whether a type's values are always int64.
func ordered(t types.Type) bool {
	return vector.LayoutOf(t.Kind) == vector.LayoutInts && !t.CanBeWide()
}

func keysOf(column *vector.Vector, limit int) keys {
	k, rows := noKeys, column.Len()
	k.tooMany = rows > limit
	source := column.Ints
	if !ordered(column.Type) {
		if k.tooMany {
			return anyKeys
		}
		source = memory.Alloc[int64](rows)
		defer memory.Free(source)
		vector.Hash([]*vector.Vector{column}, memory.Cast[uint64](source))
	}
	if !k.tooMany {
		k.values = memory.Alloc[int64](rows)[:0]
	}
	for row, x := range source {
		if column.IsNull(row) {
			continue
		}
		if k.least, k.greatest = min(k.least, x), max(k.greatest, x); !k.tooMany {
			k.values = append(k.values, x)
		}
	}
	return k
}

// add leaves other as it is.
func (k *keys) add(other keys, limit int) {
	k.least, k.greatest = min(k.least, other.least), max(k.greatest, other.greatest)
	if had := len(k.values); k.tooMany || other.tooMany || had+len(other.values) > limit {
		k.forget()
	} else {
		k.values = memory.Resize(k.values, had+len(other.values))
		copy(k.values[had:], other.values)
	}
}

// forget keeps only the bounds.
func (k *keys) forget() {
	memory.Free(k.values)
	k.values, k.tooMany = nil, true
}

// An encoding is the bounds, 1 if there were too many values, and the values.
const headerWords = 3

// encode returns a buffer of package memory.
func (k *keys) encode() []byte {
	payload := memory.Alloc[byte](8 * (headerWords + len(k.values)))
	words := memory.Cast[int64](payload)
	if words[0], words[1], words[2] = k.least, k.greatest, 0; k.tooMany {
		words[2] = 1
	}
	copy(words[headerWords:], k.values)
	return payload
}

// decode returns keys that borrow from the payload.
func decode(payload []byte) (keys, bool) {
	if len(payload)%8 != 0 || len(payload) < 8*headerWords {
		return keys{}, false
	}
	words := memory.Cast[int64](payload)
	k := keys{least: words[0], greatest: words[1], tooMany: words[2] != 0, values: words[headerWords:]}
	for _, x := range k.values {
		if x < k.least || x > k.greatest {
			return keys{}, false
		}
	}
	return k, true
}
