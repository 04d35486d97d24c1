package group

import (
	"slices"

	"github.com/flottdb/flott/internal/data/vector"
)

// maxCodeSpace is the most combinations of dictionary codes that are worth remembering.
const maxCodeSpace = 1 << 14

// codeCache spares the hashing of keys that are all dictionary-encoded: it remembers the group of each combination
// of codes, for as long as the dictionaries stay the same.
type codeCache struct {
	dictionaries []*vector.Dictionary
	// known holds the group, plus one, of each combination.
	known  []int32
	missed *vector.Batch

	knownSpace, combined, missedRows, missedGroups vector.Scratch[int32]
}

func newCodeCache(t *table, arena *vector.Arena) *codeCache {
	c := &codeCache{missed: &vector.Batch{}}
	for _, col := range t.keys.Cols {
		c.missed.Cols = append(c.missed.Cols, arena.New(col.Type))
	}
	for _, scratch := range []*vector.Scratch[int32]{&c.knownSpace, &c.combined, &c.missedRows, &c.missedGroups} {
		*scratch = vector.NewScratch[int32](arena)
	}
	return c
}

// codeSpace returns the number of combinations of the keys' codes, or 0 if the cache does not suit them.
func codeSpace(keys []*vector.Vector) int {
	space := 1
	for _, key := range keys {
		if key.Dict == nil {
			return 0
		}
		if space *= key.Dict.Values.Len() + 1; space > maxCodeSpace {
			return 0
		}
	}
	return space
}

// find is table.find for keys that may have a selection, and whose codeSpace is not 0.
func (c *codeCache) find(t *table, keys *vector.Batch, groups []int32) {
	if !slices.EqualFunc(c.dictionaries, keys.Cols, func(d *vector.Dictionary, v *vector.Vector) bool { return d == v.Dict }) {
		c.forget()
		for _, key := range keys.Cols {
			c.dictionaries = append(c.dictionaries, key.Dict)
		}
		c.known = c.knownSpace.Take(codeSpace(keys.Cols))
		clear(c.known)
	}
	rows := keys.Selected()
	combined, known := c.combine(keys.Cols, rows), c.known
	var missing int32
	for i, code := range combined {
		group := known[code] - 1
		groups[i] = group
		missing |= group
	}
	if missing >= 0 {
		return
	}

	missed := c.missedRows.Take(len(rows))[:0]
	for i, code := range combined {
		if known[code] == 0 {
			known[code] = int32(^len(missed))
			missed = append(missed, rows[i])
		}
	}
	found := c.missedGroups.Take(len(missed))
	c.missed.Gather(keys, missed)
	t.find(c.missed, found)
	for i, code := range combined {
		if known[code] < 0 {
			known[code] = found[^known[code]] + 1
		}
		groups[i] = known[code] - 1
	}
}

// combine reads each row's codes as the digits of one number. A NULL is the digit after a dictionary's last.
func (c *codeCache) combine(keys []*vector.Vector, rows []int32) []int32 {
	combined := c.combined.Take(len(rows))
	clear(combined)
	for _, key := range keys {
		codes, null := key.Codes, int32(key.Dict.Values.Len())
		if len(key.Nulls) == 0 {
			for i, row := range rows {
				combined[i] = combined[i]*(null+1) + int32(codes[row])
			}
			continue
		}
		for i, row := range rows {
			digit := int32(codes[row])
			if key.IsNull(int(row)) {
				digit = null
			}
			combined[i] = combined[i]*(null+1) + digit
		}
	}
	return combined
}

func (c *codeCache) forget() { c.dictionaries = c.dictionaries[:0] }
