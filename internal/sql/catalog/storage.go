package catalog

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"unicode/utf8"
)

// storage lays a catalog out in a Store. Each entry is in one page, and the root lists the pages.
//
// A page is written once, under a name that is never used again. A change writes new versions of the pages that it touches,
// and then replaces the root, which is the one step that commits it, however many entries it has. A page is removed only
// after a root without it is known to be stored. So whichever root a crash or a deposed leader leaves has all its pages.
type storage struct {
	store Store
	// root is the stored record, or nil if there is none. whole is set while that has format version 1, which has no pages.
	root  []byte
	whole bool
	pages []*page
	// pageOf finds an entry's page.
	pageOf map[key]*page
	// unused has the pages that root does not list, and that may exist.
	unused []string
}

// load reads the catalog, and changes nothing in the store.
func (s *storage) load() (*Snapshot, error) {
	// The list comes before the root, whose reading is fenced, so it has no page that a later leader wrote.
	names, err := s.store.ListPages()
	if err != nil {
		return nil, err
	}
	s.unused, s.pageOf = slices.DeleteFunc(names, func(name string) bool { return !pageName().MatchString(name) }), map[key]*page{}
	record, found, err := s.store.Load()
	switch {
	case err != nil:
		return nil, err
	case !found && len(s.unused) > 0:
		return nil, damaged(fmt.Errorf("it is missing, though it has pages such as %s", s.store.PagePath(s.unused[0])))
	case !found:
		return empty(), nil
	}
	e, err := unseal(record)
	if err != nil {
		return nil, err
	}
	if s.root, s.whole = record, e.Version == wholeVersion; s.whole {
		return e.whole()
	}
	var r root
	if err := decodeStrictly(e.Catalog, &r); err != nil {
		return nil, damaged(err)
	}
	return s.loadPages(r)
}

func (s *storage) loadPages(r root) (*Snapshot, error) {
	var all []change
	listed := map[string]bool{}
	for _, ref := range r.Pages {
		p, entries, err := readPage(s.store, ref)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			if s.pageOf[e.key] != nil {
				return nil, damaged(fmt.Errorf("%s repeats the %s %.200q", s.store.PagePath(p.Name), e.Kind, cmp.Or(e.Name, e.Database)))
			}
			s.pageOf[e.key] = p
		}
		s.pages, all, listed[p.Name] = append(s.pages, p), append(all, entries...), true
	}
	s.unused = slices.DeleteFunc(s.unused, func(name string) bool { return listed[name] })
	snapshot, err := assemble(all)
	if err != nil {
		return nil, damaged(err)
	}
	snapshot.Revision = r.Revision
	return snapshot, nil
}

// save stores next in place of current.
func (s *storage) save(current, next *Snapshot) error {
	if s.whole {
		current = empty()
	}
	changed := changes(current, next)
	kept, written, replaced, err := s.arrange(changed)
	if err != nil {
		return err
	}
	if s.root == nil {
		// No page comes before the first root, so pages without one always mean that it was lost.
		if err := s.commit(root{}); err != nil {
			return err
		}
	}
	for _, p := range written {
		content := p.seal()
		if err = s.store.SavePage(p.Name, content); err != nil {
			break
		}
	}
	pages := slices.Concat(kept, written)
	if err == nil {
		r := root{Revision: next.Revision, Pages: make([]pageRef, len(pages))}
		for i, p := range pages {
			r.Pages[i] = p.pageRef
		}
		err = s.commit(r)
	}
	if err != nil {
		s.discard(written)
		return err
	}
	for _, c := range changed {
		delete(s.pageOf, c.key)
	}
	for _, p := range written {
		for _, l := range p.lines {
			s.pageOf[l.key] = p
		}
	}
	s.pages = pages
	s.discard(replaced)
	s.removeUnused()
	return nil
}

// arrange returns the pages that stay, those to write and those that they replace. It alters no stored page.
func (s *storage) arrange(changed []change) (kept, written, replaced []*page, err error) {
	keys, touched := map[key]bool{}, map[*page]bool{}
	for _, c := range changed {
		keys[c.key], touched[s.pageOf[c.key]] = true, true
	}
	for _, p := range s.pages {
		if touched[p] {
			written, replaced = append(written, p.without(keys)), append(replaced, p)
		} else {
			kept = append(kept, p)
		}
	}
	for _, c := range changed {
		if c.removes() {
			continue
		}
		// JSON would spell two such names alike.
		if !utf8.ValidString(c.Database) || !utf8.ValidString(c.Name) {
			return nil, nil, nil, fmt.Errorf("the name %.200q is not UTF-8", c.Database+"."+c.Name)
		}
		text, err := json.Marshal(c)
		if err != nil {
			return nil, nil, nil, err
		}
		l := line{c.key, append(text, '\n')}
		at := slices.IndexFunc(written, func(p *page) bool { return p.hasRoomFor(l) })
		if at < 0 {
			at, written = len(written), append(written, &page{})
			if i := slices.IndexFunc(kept, func(p *page) bool { return p.hasRoomFor(l) }); i >= 0 {
				written[at], replaced = kept[i].without(nil), append(replaced, kept[i])
				kept = slices.Delete(kept, i, i+1)
			}
		}
		written[at].add(l)
	}
	return kept, slices.DeleteFunc(written, func(p *page) bool { return p.size == 0 }), replaced, nil
}

func (s *storage) commit(r root) error {
	record, err := seal(formatVersion, r)
	if err != nil {
		return err
	}
	if err := s.store.Save(record); err != nil {
		if s.root != nil {
			// A store can fail after it has taken the record, and a refused change must not appear at the next start.
			_ = s.store.Save(s.root)
		}
		return err
	}
	s.root, s.whole = record, false
	return nil
}

func (s *storage) discard(pages []*page) {
	for _, p := range pages {
		if p.Name != "" {
			s.unused = append(s.unused, p.Name)
		}
	}
}

// removeUnused may be called only when the store is known to have s.root. A failure costs space until the next start.
func (s *storage) removeUnused() {
	for _, name := range s.unused {
		_ = s.store.RemovePage(name)
	}
	s.unused = nil
}
