package csv

// markedBytes are the bytes that give a text its structure. Those that a format lacks repeat another.
type markedBytes [5]byte

func (f *Format) markedBytes() markedBytes {
	set := markedBytes{'\n', '\r', f.delimiter, f.quote, f.escape}
	for i, c := range set {
		if c == 0 {
			set[i] = '\n'
		}
	}
	return set
}

// markPortably sets a bit of marks for each byte of text that is in the set. text has 64 bytes for each word.
func markPortably(marks []uint64, text []byte, set *markedBytes) {
	var table [256]uint8
	for _, c := range set {
		table[c] = 1
	}
	for w := range marks {
		var word uint64
		for i, c := range (*[64]byte)(text[64*w:]) {
			word |= uint64(table[c]) << i
		}
		marks[w] = word
	}
}
