// Package model describes the layout of a sort entry, for the generator of the kernels and for the factory that picks one.
package model

import (
	"fmt"
	"strings"
)

const (
	// RefBytes is the size of the row reference that ends an entry.
	RefBytes = 4
	// KeyStep is what the width of a key is rounded up to.
	KeyStep = 4
	// MaxKeyBytes is the widest key that has a kernel.
	MaxKeyBytes = 32
)

// Chunk is a part of an entry that one instruction moves or compares. Its value is its size in bytes.
type Chunk int

// The chunks.
const (
	Int  Chunk = 4
	Long Chunk = 8
)

func (c Chunk) String() string {
	if c == Int {
		return "Int"
	}
	return "Long"
}

// SorterTemplateModel is one layout of an entry, and yields the parts of the kernel template that depend on it.
//
// An entry is the normalized key and then the row reference, cut into Longs and at most one Int. Each chunk is held as a
// native number, so entries compare chunk by chunk with no byte swapping, and rows with equal keys keep their order:
//
//	4 key bytes    Long      [key, ref]
//	8 key bytes    LongInt   [key] [ref]
//	12 key bytes   LongLong  [key] [key, ref]
//
// The procedures are Go statements over entries named e, a and b, and over an entry's chunks held in c0, c1, ...
type SorterTemplateModel struct {
	// KeyBytes is a multiple of KeyStep, up to MaxKeyBytes.
	KeyBytes int
	// FullyDetermined says that rows with equal keys are equal in the order.
	FullyDetermined bool
}

// ForKey returns the narrowest layout that holds a key of so many bits.
func ForKey(bits int, fullyDetermined bool) SorterTemplateModel {
	const stepBits = 8 * KeyStep
	return SorterTemplateModel{KeyBytes: max((bits+stepBits-1)/stepBits, 1) * KeyStep, FullyDetermined: fullyDetermined}
}

// All returns every layout that has a kernel.
func All() (models []SorterTemplateModel) {
	for bytes := KeyStep; bytes <= MaxKeyBytes; bytes += KeyStep {
		models = append(models, SorterTemplateModel{bytes, true}, SorterTemplateModel{bytes, false})
	}
	return models
}

// EntryBytes returns the size of an entry.
func (m SorterTemplateModel) EntryBytes() int { return m.KeyBytes + RefBytes }

// KeyWords returns the number of Longs that hold some of the key.
func (m SorterTemplateModel) KeyWords() int { return m.EntryBytes() / int(Long) }

// refSharesLong reports whether the reference is the low half of the key's last Long.
func (m SorterTemplateModel) refSharesLong() bool { return m.EntryBytes()%int(Long) == 0 }

// Chunks returns the chunks of an entry, the most significant first. Chunk i starts at byte 8i.
func (m SorterTemplateModel) Chunks() []Chunk {
	chunks := make([]Chunk, 0, MaxKeyBytes/Long+1)
	for range m.KeyWords() {
		chunks = append(chunks, Long)
	}
	if !m.refSharesLong() {
		chunks = append(chunks, Int)
	}
	return chunks
}

// Layout spells the chunks, as in LongInt.
func (m SorterTemplateModel) Layout() string {
	layout := strings.Repeat(Long.String(), m.KeyWords())
	if !m.refSharesLong() {
		layout += Int.String()
	}
	return layout
}

// Name returns the name of the layout's kernel.
func (m SorterTemplateModel) Name() string {
	if m.FullyDetermined {
		return m.Layout() + "FullyDeterminedKeySorter"
	}
	return m.Layout() + "NonFullyDeterminedKeySorter"
}

// eachChunk expands a pattern for each chunk. In it, {i} is the chunk's number and {of X} the chunk in entry X.
func (m SorterTemplateModel) eachChunk(pattern string) []string {
	var lines []string
	for i, c := range m.Chunks() {
		pairs := []string{"{i}", fmt.Sprint(i)}
		for _, entry := range []string{"e", "a", "b"} {
			pairs = append(pairs, "{of "+entry+"}", fmt.Sprintf("*as%s(&%s[%d])", c, entry, i*int(Long)))
		}
		lines = append(lines, strings.NewReplacer(pairs...).Replace(pattern))
	}
	return lines
}

// WriteProcedure fills e from element i of each of words, and from ref.
func (m SorterTemplateModel) WriteProcedure() string {
	lines := m.eachChunk("{of e} = words[{i}][i]")
	last := len(lines) - 1
	if m.refSharesLong() {
		lines[last] += " | uint64(ref)"
	} else {
		lines[last] = m.eachChunk("{of e} = ref")[last]
	}
	return strings.Join(lines, "\n")
}

// LoadProcedure declares c0, c1, ... as the chunks of e.
func (m SorterTemplateModel) LoadProcedure() string {
	return strings.Join(m.eachChunk("c{i}"), ", ") + " := " + strings.Join(m.eachChunk("{of e}"), ", ")
}

// StoreProcedure writes c0, c1, ... to a.
func (m SorterTemplateModel) StoreProcedure() string {
	return strings.Join(m.eachChunk("{of a}"), ", ") + " = " + strings.Join(m.eachChunk("c{i}"), ", ")
}

// MoveProcedure copies b to a.
func (m SorterTemplateModel) MoveProcedure() string {
	return strings.Join(m.eachChunk("{of a} = {of b}"), "\n")
}

// SwapProcedure exchanges a and b.
func (m SorterTemplateModel) SwapProcedure() string {
	return strings.Join(m.eachChunk("{of a}, {of b} = {of b}, {of a}"), "\n")
}

// CompareProcedure declares less as 1 if c0, c1, ... come before b, and otherwise 0. It is one long subtraction, with no branch.
func (m SorterTemplateModel) CompareProcedure() string {
	operands := m.eachChunk("c{i}, {of b}")
	last := len(operands) - 1
	if !m.refSharesLong() {
		operands[last] = m.eachChunk("uint64(c{i}), uint64({of b})")[last]
	}
	code := "_, less := bits.Sub64(" + operands[last] + ", 0)"
	for i := last - 1; i >= 0; i-- {
		code += "\n_, less = bits.Sub64(" + operands[i] + ", less)"
	}
	return code
}

// SameKeyExpression is true if a and b differ at most in their references.
func (m SorterTemplateModel) SameKeyExpression() string {
	terms := m.eachChunk("{of a} == {of b}")[:m.KeyWords()]
	if last := len(terms) - 1; m.refSharesLong() {
		terms[last] = m.eachChunk("({of a}^{of b})>>32 == 0")[last]
	}
	return strings.Join(terms, " && ")
}

// RefExpression is the row reference of e.
func (m SorterTemplateModel) RefExpression() string {
	last := len(m.Chunks()) - 1
	if m.refSharesLong() {
		return m.eachChunk("uint32({of e})")[last]
	}
	return m.eachChunk("{of e}")[last]
}
