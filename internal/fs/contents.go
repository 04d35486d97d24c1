package fs

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Contents is a location as a table: each committed file once, and what the commit records say of them.
// Statements share it, so nothing in it may be changed.
type Contents struct {
	Listing
	// Aliases has, by the path of a file, a symbolic link that leads to it a second time.
	Aliases map[string]string
	// Tables are the directories at, above and below the location whose records were found.
	Tables []string
	// Latest is the definition of the last write to Base, or nil.
	Latest []byte

	definitions map[string]json.RawMessage
}

// contentsOf takes a listing without the files that the records hide.
func contentsOf(ctx context.Context, store Store, l Listing, found records) (Contents, error) {
	c := Contents{Listing: l}
	if err := refuseLakes(ctx, store, &c.Listing); err != nil {
		return c, err
	}
	for directory, r := range found {
		if c.Tables = append(c.Tables, directory); directory == l.Base {
			c.Latest = r.Definitions[r.Latest]
		}
		if len(found) == 1 {
			c.definitions = r.Definitions
			break
		}
		if c.definitions == nil {
			c.definitions = map[string]json.RawMessage{}
		}
		maps.Copy(c.definitions, r.Definitions)
	}
	slices.Sort(c.Tables)
	err := c.dropAliases()
	c.Files = slices.Clip(c.Files)
	return c, err
}

// Definition returns the definition that a file was written under, with its DefinitionID, or nil if none is known.
func (c *Contents) Definition(f File) (id string, definition []byte) {
	if len(c.definitions) == 0 {
		return "", nil
	}
	id = definitionOf(f.Path)
	return id, c.definitions[id]
}

func (c *Contents) equal(d *Contents) bool {
	return slices.Equal(c.Files, d.Files) && bytes.Equal(c.Latest, d.Latest) && len(c.definitions) == len(d.definitions)
}

// dropAliases keeps one path of each file that symbolic links lead to several times: the one without a link, or else the first.
// Hard links are files of their own, since tools make them of any files with equal content.
func (c *Contents) dropAliases() error {
	if len(c.Links) == 0 {
		return nil
	}
	byInode := map[uint64]int{}
	for _, f := range c.Files {
		byInode[f.Inode]++
	}
	kept, dropped := map[string]string{}, map[string]bool{}
	for _, linked := range []bool{false, true} {
		for _, f := range c.Files {
			link := c.LinkTo(f.Path)
			if byInode[f.Inode] == 1 || linked != (link != "") {
				continue
			}
			resolved := RealPath(f.Path)
			first, seen := kept[resolved]
			if !seen {
				kept[resolved] = f.Path
				continue
			}
			// A link such as latest stands for the outer levels of its target.
			if own, target := c.partitionsIn(f.Path), c.partitionsIn(first); !slices.Equal(own, target[max(len(target)-len(own), 0):]) {
				return fmt.Errorf("the symbolic link %s puts %s in a second partition; remove the link, or choose the partitions with a glob", link, first)
			}
			if dropped[f.Path] = true; c.Aliases == nil {
				c.Aliases = map[string]string{}
			}
			c.Aliases[first] = link
		}
	}
	c.Files = slices.DeleteFunc(c.Files, func(f File) bool { return dropped[f.Path] })
	return nil
}

func (c *Contents) partitionsIn(path string) (names []string) {
	for name := range strings.SplitSeq(ParentOf(pathBelow(c.Base, path)), "/") {
		if isPartition(name) {
			names = append(names, name)
		}
	}
	return names
}
