package csv

import (
	"bufio"
	"errors"
	"io"

	"github.com/flottdb/flott/internal/connector/format/text"
)

const maxFooterRows = 10_000

// findFooter reads the whole file for the position of the first of its last so many lines that are not blank.
func findFooter(h *head, lines int) (int64, error) {
	stream, err := text.Open(h.file, h.encoding, h.buffers)
	if err != nil {
		return 0, err
	}
	defer stream.Close()
	in := bufio.NewReaderSize(stream, windowBytes)
	starts, count := make([]int64, lines), 0
	// start is that of the current line until it proves not to be blank, and then -1.
	for at, start := h.origin, h.origin; ; at++ {
		switch c, err := in.ReadByte(); {
		case errors.Is(err, io.EOF):
			return starts[count%lines], nil
		case err != nil:
			return 0, err
		case isLineEnd(c):
			start = at + 1
		case start >= 0 && c != ' ' && c != dosEndOfFile[0]:
			starts[count%lines], count, start = start, count+1, -1
		}
	}
}
