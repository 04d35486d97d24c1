package catalog

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"sync"

	"github.com/flottdb/flott/internal/fs"
)

// pageBytes bounds what a change to one entry writes of others. An entry that is larger has a page to itself.
const pageBytes = 128 << 10

// pageName matches the name of a page, and that of its file while it is being written.
var pageName = sync.OnceValue(func() *regexp.Regexp {
	const name = `[A-Z2-7]{26,}\.jsonl`
	return regexp.MustCompile(`^(` + name + `|` + regexp.QuoteMeta(fs.UnfinishedPrefix) + name + `\.[A-Z2-7]+)$`)
})

// pageRef is what the root has of a page.
type pageRef struct {
	Name  string `json:"name"`
	CRC32 uint32 `json:"crc32"`
}

// page is a file with a line of JSON for each of its entries. It keeps the lines, so a change encodes no other entry.
type page struct {
	pageRef
	lines []line
	size  int
}

type line struct {
	key
	text []byte
}

func (p *page) add(l line) { p.lines, p.size = append(p.lines, l), p.size+len(l.text) }

func (p *page) hasRoomFor(l line) bool { return p.size+len(l.text) <= pageBytes }

// without returns a copy of p, yet to be sealed, that lacks some entries.
func (p *page) without(keys map[key]bool) *page {
	rest := &page{lines: make([]line, 0, len(p.lines)+1)}
	for _, l := range p.lines {
		if !keys[l.key] {
			rest.add(l)
		}
	}
	return rest
}

// seal gives the page a name that was never used, and returns its content.
func (p *page) seal() []byte {
	content := make([]byte, 0, p.size)
	for _, l := range p.lines {
		content = append(content, l.text...)
	}
	p.pageRef = pageRef{rand.Text() + ".jsonl", crc32.ChecksumIEEE(content)}
	return content
}

// readPage returns a page, and its entries.
func readPage(store Store, ref pageRef) (*page, []change, error) {
	if !pageName().MatchString(ref.Name) {
		return nil, nil, damaged(fmt.Errorf("%.200q is not the name of a page", ref.Name))
	}
	content, err := store.LoadPage(ref.Name)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read its page %s: %w", store.PagePath(ref.Name), err)
	}
	if crc32.ChecksumIEEE(content) != ref.CRC32 {
		return nil, nil, damaged(fmt.Errorf("the checksum of its page %s does not match", store.PagePath(ref.Name)))
	}
	p := &page{pageRef: ref}
	var entries []change
	for text := range bytes.Lines(content) {
		var entry change
		if err := decodeStrictly(text, &entry); err != nil {
			return nil, nil, damaged(fmt.Errorf("%s, line %d: %w", store.PagePath(ref.Name), len(entries)+1, err))
		}
		entries = append(entries, entry)
		// The copy lets the rest of the content go when its entries do.
		p.add(line{entry.key, slices.Clone(text)})
	}
	return p, entries, nil
}
