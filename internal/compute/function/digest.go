package function

import (
	"crypto/md5"  //nolint:gosec // SQL's MD5, which protects nothing here
	"crypto/sha1" //nolint:gosec // likewise
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"

	"github.com/google/uuid"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func digestFunctions() []definition {
	return []definition{
		digest("MD5", md5.New, "90015098"), digest("SHA1", sha1.New, "a9993e36"),
		digest("SHA224", sha256.New224, "23097d22"), digest("SHA256", sha256.New, "ba7816bf"),
		digest("SHA384", sha512.New384, "cb00753f"), digest("SHA512", sha512.New, "ddaf35a1"),
		{
			name: "SHA2", traits: fallible, resolve: orBytes(takes(types.String, 2, types.String, types.BigInt)),
			kernel: func(c *Call) Kernel {
				byBits := map[int64]textFunc{224: hasher(sha256.New224()), 256: hasher(sha256.New()), 384: hasher(sha512.New384()), 512: hasher(sha512.New())}
				return textKernel(c, func(dst []byte, r row) ([]byte, error) {
					if f := byBits[r.integer(1)]; f != nil {
						return f(dst, r)
					}
					return nil, fmt.Errorf("the length must be 224, 256, 384 or 512, not %d", r.integer(1))
				})
			},
			manual: Manual{"SHA2(string or bytes, bits integer)", "Is SHA224, SHA256, SHA384 or SHA512.", "LEFT(SHA2('abc', 256), 8)", "ba7816bf"},
		},
		{
			name: "UUID", traits: Traits{Volatile: true}, resolve: takes(types.String, 0),
			kernel: func(*Call) Kernel {
				return buildText(func(dst []byte, _ []*vector.Vector, _ int) []byte { return append(dst, uuid.NewString()...) })
			},
			manual: Manual{"UUID()", "Gives a random UUID of version 4, as a string.", "CHAR_LENGTH(UUID())", "36"},
		},
	}
}

// digest defines a hash function. Its digest of "abc" begins with start.
func digest(name string, newHash func() hash.Hash, start string) definition {
	return definition{
		name: name, traits: fallible, resolve: orBytes(takes(types.String, 1, types.String)),
		kernel: func(c *Call) Kernel { return textKernel(c, hasher(newHash())) },
		manual: Manual{name + "(string or bytes)", "Gives the " + name + " digest in base 16.", "LEFT(" + name + "('abc'), 8)", start},
	}
}

func hasher(h hash.Hash) textFunc {
	var sum []byte
	return func(dst []byte, r row) ([]byte, error) {
		h.Reset()
		h.Write(r.text(0))
		sum = h.Sum(sum[:0])
		return hex.AppendEncode(dst, sum), nil
	}
}
