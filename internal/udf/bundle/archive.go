// Package bundle reads and writes bundles: zip archives of a manifest and one WebAssembly module. It runs no user code.
package bundle

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

// MaxSize is the size of the largest archive, and of the largest module once unpacked.
const MaxSize = 64 << 20

const (
	maxManifestSize = 1 << 20
	manifestEntry   = "manifest.json"
	moduleEntry     = "module.wasm"
	moduleMagic     = "\x00asm\x01\x00\x00\x00"
)

// Bundle is the checked content of an archive.
type Bundle struct {
	Hash     Hash
	Manifest *Manifest
	Module   []byte
}

// Open checks and unpacks an archive. The error gives the cause, and leaves naming the bundle to the caller.
func Open(archive []byte) (*Bundle, error) {
	if len(archive) > MaxSize {
		return nil, fmt.Errorf("the archive is larger than the limit of %d MiB", MaxSize>>20)
	}
	reader, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, fmt.Errorf("the archive is damaged, or is not a bundle: %w", err)
	}
	for _, f := range reader.File {
		if strings.EqualFold(f.Name, "META-INF/MANIFEST.MF") || strings.HasSuffix(f.Name, ".class") {
			return nil, errors.New("this is a Java JAR, and Flott runs WebAssembly: make a bundle with 'client bundle build'")
		}
	}
	text, err := unpack(reader, manifestEntry, maxManifestSize)
	if err != nil {
		return nil, err
	}
	b := &Bundle{Hash: HashOf(archive)}
	if b.Manifest, err = ParseManifest(text); err != nil {
		return nil, err
	}
	if b.Module, err = unpack(reader, moduleEntry, MaxSize); err != nil {
		return nil, err
	}
	if len(reader.File) != 2 {
		return nil, fmt.Errorf("the archive has %d entries, and a bundle has only %s and %s", len(reader.File), manifestEntry, moduleEntry)
	}
	if !bytes.HasPrefix(b.Module, []byte(moduleMagic)) {
		return nil, fmt.Errorf("%s is not a WebAssembly module", moduleEntry)
	}
	return b, nil
}

func unpack(reader *zip.Reader, name string, limit uint64) ([]byte, error) {
	for _, f := range reader.File {
		if f.Name != name {
			continue
		}
		// Package zip fails an entry that outgrows its declared size, so this bounds the read.
		if f.UncompressedSize64 > limit {
			return nil, fmt.Errorf("%s unpacks to %d bytes, more than the limit of %d MiB", name, f.UncompressedSize64, limit>>20)
		}
		var content []byte
		entry, err := f.Open()
		if err == nil {
			content, err = io.ReadAll(entry)
			entry.Close()
		}
		if err != nil {
			return nil, fmt.Errorf("the archive is damaged: %s: %w", name, err)
		}
		return content, nil
	}
	return nil, fmt.Errorf("the archive is not a bundle: it has no %s", name)
}

// Pack returns the archive of a manifest and a module. The same input gives the same bytes.
func Pack(manifest *Manifest, module []byte) ([]byte, error) {
	text, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	add := func(name string, content []byte) error {
		entry, err := writer.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)})
		if err == nil {
			_, err = entry.Write(content)
		}
		return err
	}
	if err := errors.Join(add(manifestEntry, append(text, '\n')), add(moduleEntry, module), writer.Close()); err != nil {
		return nil, err
	}
	if _, err := Open(archive.Bytes()); err != nil {
		return nil, err
	}
	return archive.Bytes(), nil
}
