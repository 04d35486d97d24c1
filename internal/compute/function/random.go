package function

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func randomFunctions() []definition {
	return []definition{
		{
			name: "RAND", aliases: []string{"RANDOM"}, traits: Traits{Volatile: true, Strict: true}, resolve: takes(types.Double, 0, types.BigInt),
			kernel: func(c *Call) Kernel {
				generatorFor := generators(c, len(c.Args) == 1)
				return eachRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
					g := generatorFor(row{args, i})
					out.Floats[i] = float64(g.next(26)<<27+g.next(27)) / (1 << 53)
					return nil
				})
			},
			manual: Manual{
				"RAND([seed integer])", "Gives a random DOUBLE that is at least 0 and below 1; with a constant seed, each task draws the same sequence.",
				"RAND() < 1", "TRUE",
			},
		},
		{
			name: "RAND_INTEGER", traits: Traits{Volatile: true, Strict: true, MayFail: true}, resolve: takes(types.Int, 1, types.BigInt, types.BigInt),
			kernel: func(c *Call) Kernel {
				generatorFor := generators(c, len(c.Args) == 2)
				return intKernel(c, func(r row) (int64, error) {
					bound := r.integer(len(r.args) - 1)
					if bound < 1 || bound > math.MaxInt32 {
						return 0, fmt.Errorf("the bound must be a positive INT, not %d", bound)
					}
					return generatorFor(r).below(bound), nil
				})
			},
			manual: Manual{"RAND_INTEGER([seed integer,] bound integer)", "Gives a random INT that is at least 0 and below the bound.", "RAND_INTEGER(6) < 6", "TRUE"},
		},
	}
}

// generator is the linear congruential generator that Java specifies, so that a seed gives the numbers that it gives in Flink.
type generator int64

const generatorMultiplier = 0x5DEECE66D

func (g *generator) next(bits int) int64 {
	*g = (*g*generatorMultiplier + 11) & (1<<48 - 1)
	return int64(*g) >> (48 - bits)
}

func (g *generator) below(bound int64) int64 {
	if bound&(bound-1) == 0 {
		return bound * g.next(31) >> 31
	}
	for {
		if x := g.next(31); x-x%bound+bound-1 <= math.MaxInt32 {
			return x % bound
		}
	}
}

// generators returns the source of each row's generator. A seed that is not constant starts a new one for every row.
func generators(c *Call, seeded bool) func(row) *generator {
	g, started := generator(rand.Int64()), !seeded
	return func(r row) *generator {
		if !started {
			g, started = generator(r.integer(0)^generatorMultiplier), c.Args[0].Const != nil
		}
		return &g
	}
}
