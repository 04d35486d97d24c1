package fs

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// The directories in which lake tables keep their logs, and the one in which Iceberg keeps data.
const (
	deltaLog        = "_delta_log"
	hudiLog         = ".hoodie"
	icebergMetadata = "metadata"
	icebergData     = "data"
)

// isMark reports whether a hidden name shows its directory to be a table. Hudi marks each partition too.
func isMark(name string) bool {
	return name == workDirectory || name == deltaLog || name == hudiLog || strings.HasPrefix(name, hudiLog+"_partition_metadata")
}

// isIcebergMetadata accepts names such as v3.metadata.json and 00003-<uuid>.gz.metadata.json.
func isIcebergMetadata(name string) bool {
	version := strings.TrimPrefix(name, "v")
	return strings.HasSuffix(strings.TrimSuffix(name, ".gz"), ".metadata.json") && version[0] >= '0' && version[0] <= '9'
}

// lakeError refuses the table with a log. Its files include those that were deleted, and those that were never committed.
func lakeError(log string) error {
	kind := "a Hudi"
	switch nameOf(log) {
	case deltaLog:
		kind = "a Delta"
	case icebergMetadata:
		kind = "an Iceberg"
	}
	return fmt.Errorf("%s belongs to %s table, which Flott can neither read nor write: only %s says which files hold its rows",
		ParentOf(log), kind, nameOf(log))
}

// refuseLakes fails if a listing has files of a Delta, Iceberg or Hudi table, unless it is of one file or of the table's log.
// It looks above the listing only as far as such a table's own layout goes, so a plain directory costs no further listing.
func refuseLakes(ctx context.Context, store Store, l *Listing) error {
	if l.IsFile() {
		return nil
	}
	for _, mark := range l.Marks {
		if nameOf(mark) != workDirectory && (!l.IsGlob || l.hasFileIn(ParentOf(mark))) {
			return lakeError(mark)
		}
	}
	logs, lastLink := logsAbove(l.Base), ""
	if resolved := RealPath(l.Base); resolved != l.Base {
		logs = append(logs, logsAbove(resolved)...)
	}
	// An object store lists a glob by the prefix of its pattern, which the marks need not have.
	if l.IsGlob && IsRemote(l.Base) && !isPartition(nameOf(l.Base)) {
		logs = append(logs, Join(l.Base, deltaLog), Join(l.Base, hudiLog))
	}
	for _, f := range l.Files {
		directory := ParentOf(f.Path)
		if link := l.LinkTo(directory); link != "" && link != lastLink {
			logs, lastLink = append(logs, logsAbove(RealPath(link))...), link
		}
		if !l.IsGlob {
			if directory != l.Base && nameOf(directory) == icebergMetadata && isIcebergMetadata(nameOf(f.Path)) {
				return lakeError(directory)
			}
		} else if at := strings.LastIndex(f.Path, "/"+icebergData+"/"); at >= len(l.Base) {
			logs = append(logs, f.Path[:at+1]+icebergMetadata)
		}
	}
	return refuseLogs(ctx, store, slices.Compact(logs))
}

// logsAbove returns where a lake table would have its log, if a directory were one of its partitions or held its data.
func logsAbove(directory string) (logs []string) {
	top := abovePartitions(directory)
	if top != directory {
		logs = append(logs, Join(top, deltaLog), Join(top, hudiLog))
	}
	if nameOf(top) == icebergData {
		logs = append(logs, ParentOf(top)+"/"+icebergMetadata)
	}
	return logs
}

// refuseLogs fails if any of the paths is the log of a lake table. One that cannot be listed, as beyond the boundary, is none.
func refuseLogs(ctx context.Context, store Store, logs []string) error {
	for _, log := range logs {
		// Most do not exist, and the boundary takes far longer to refuse a path than the system does to miss it.
		if !IsRemote(log) && stat(log, new(unix.Stat_t)) != nil {
			continue
		}
		entries, _ := store.Entries(ctx, log)
		if slices.ContainsFunc(entries, func(e Entry) bool { return nameOf(log) != icebergMetadata || isIcebergMetadata(e.Name) }) {
			return lakeError(log)
		}
	}
	return ctx.Err()
}

// hasFileIn reports whether a listed file lies below a directory, and outside its log.
func (l *Listing) hasFileIn(directory string) bool {
	return slices.ContainsFunc(l.Files, func(f File) bool {
		if !Within(f.Path, directory) {
			return false
		}
		name, _, _ := strings.Cut(pathBelow(directory, f.Path), "/")
		return !isMark(name)
	})
}

// RefuseEnclosed fails if a directory, which need not exist, lies inside a lake table, or inside a written table that would
// take its files for its own.
func (s *System) RefuseEnclosed(ctx context.Context, directory string) error {
	store, err := s.For(directory)
	if err != nil {
		return err
	}
	for _, path := range slices.Compact([]string{directory, RealPath(directory)}) {
		for outer := ParentOf(path); outer != "" && outer != "s3:/"; outer = ParentOf(outer) {
			if err := refuseLogs(ctx, store, []string{Join(outer, deltaLog), Join(outer, hudiLog), Join(outer, icebergMetadata)}); err != nil {
				return err
			}
			record := Join(outer, workDirectory, recordName)
			if _, _, err := store.LoadRecord(ctx, record); err == nil && Covers(outer, Join(path, "file")) {
				return fmt.Errorf("%s lies inside another table, %s, which would read its files; choose another path, or remove %s if that is no table",
					directory, outer, ParentOf(record))
			}
		}
	}
	return nil
}
