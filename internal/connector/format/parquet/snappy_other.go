//go:build !amd64

package parquet

import "github.com/klauspost/compress/s2"

// decodeSnappy fills dst from a block that states that length.
func decodeSnappy(dst, src []byte) error {
	_, err := s2.Decode(dst, src)
	return err
}
