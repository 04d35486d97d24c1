package aggregate

import (
	"encoding/binary"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

const (
	bucketBits = 12
	// maxCandidates is the most keys that are selected from in memory.
	maxCandidates = 1 << 15
	// sortedKeys are so few that sorting them is quicker than dividing them.
	sortedKeys = 12
)

// floatKey returns a key that orders as x does, with NaN highest.
func floatKey(x float64) uint64 {
	if math.IsNaN(x) {
		x = math.NaN()
	}
	word := math.Float64bits(x)
	return word ^ (uint64(int64(word)>>63) | 1<<63)
}

func keyFloat(key uint64) float64 {
	return math.Float64frombits(key ^ (uint64(int64(^key)>>63) | 1<<63))
}

// selectPair returns the key of a rank, counted from 0, and the next key, which after the last is beyond. It reorders the keys.
func selectPair(keys []uint64, rank int, beyond uint64) (key, next uint64) {
	for len(keys) > sortedKeys {
		pivot := keys[rand.N(len(keys))]
		less := partition(keys, pivot)
		if rank < less {
			keys, beyond = keys[:less], pivot
			continue
		}
		keys, rank = keys[less:], rank-less
		if less > 0 {
			continue
		}
		// The pivot is the least key, so its copies are taken off instead.
		equal := partition(keys, pivot+1)
		if rank+1 < equal {
			return pivot, pivot
		}
		keys, rank = keys[equal-1:], rank-(equal-1)
	}
	slices.Sort(keys)
	if rank+1 < len(keys) {
		beyond = keys[rank+1]
	}
	return keys[rank], beyond
}

// partition moves the keys below a bound to the front, without a branch, and returns their number.
func partition(keys []uint64, bound uint64) (less int) {
	for i, key := range keys {
		keys[i], keys[less] = keys[less], key
		_, borrow := bits.Sub64(key, bound, 0)
		less += int(borrow)
	}
	return less
}

// bucket describes some keys: how many there are, the least and the greatest.
type bucket struct {
	count     int64
	low, high uint64
}

// selectPairIn is selectPair for the keys of count floats that need not fit in memory. Each pass counts the candidates
// in 4,096 buckets and keeps the one that has the rank, so there are seven passes at most, and usually three.
func selectPairIn(scan Scan, count, rank int64) (key, next uint64, err error) {
	candidates, beyond := bucket{count: count, high: math.MaxUint64}, uint64(math.MaxUint64)
	for candidates.count > maxCandidates && candidates.low < candidates.high {
		buckets, err := histogram(scan, candidates)
		if err != nil {
			return 0, 0, err
		}
		for ; rank >= buckets[0].count; buckets = buckets[1:] {
			rank -= buckets[0].count
		}
		if candidates = buckets[0]; len(buckets) > 1 {
			beyond = buckets[1].low
		}
	}
	if candidates.low == candidates.high {
		if rank+1 < candidates.count {
			beyond = candidates.low
		}
		return candidates.low, beyond, nil
	}
	keys := make([]uint64, 0, candidates.count)
	err = scan(func(piece []byte) {
		for ; len(piece) >= 8; piece = piece[8:] {
			if key := keyAt(piece); key-candidates.low <= candidates.high-candidates.low {
				keys = append(keys, key)
			}
		}
	})
	if err != nil {
		return 0, 0, err
	}
	key, next = selectPair(keys, int(rank), beyond)
	return key, next, nil
}

// histogram divides the keys within a bucket into smaller ones, and returns those that are not empty, in order.
func histogram(scan Scan, within bucket) ([]bucket, error) {
	buckets, width := slices.Repeat([]bucket{{low: math.MaxUint64}}, 1<<bucketBits), within.high-within.low
	shift := max(bits.Len64(width)-bucketBits, 0)
	err := scan(func(piece []byte) {
		for ; len(piece) >= 8; piece = piece[8:] {
			if key := keyAt(piece); key-within.low <= width {
				b := &buckets[(key-within.low)>>shift]
				b.count, b.low, b.high = b.count+1, min(b.low, key), max(b.high, key)
			}
		}
	})
	return slices.DeleteFunc(buckets, func(b bucket) bool { return b.count == 0 }), err
}

func keyAt(piece []byte) uint64 {
	return floatKey(math.Float64frombits(binary.NativeEndian.Uint64(piece)))
}
