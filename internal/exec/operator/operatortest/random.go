package operatortest

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/flottdb/flott/internal/data/decimal"
	"github.com/flottdb/flott/internal/data/types"
)

// KeyTypes has a type for each way in which keys are held.
var KeyTypes = []types.Type{types.Of(types.BigInt), types.Of(types.Int), types.Of(types.Double), types.DecimalOf(38, 2), types.Of(types.String)}

// RandomRows returns rows in which each column has about so many distinct values, awkward ones among them,
// and in which a share of the values is NULL.
func RandomRows(r *rand.Rand, columns []types.Type, n, distinct int, nulls float64) []Row {
	rows := make([]Row, n)
	for i := range rows {
		for _, t := range columns {
			value := types.Value{Null: true}
			if r.Float64() >= nulls {
				value = nthValue(t, r.IntN(distinct))
			}
			rows[i] = append(rows[i], value)
		}
	}
	return rows
}

func nthValue(t types.Type, n int) types.Value {
	switch t.Kind {
	case types.Boolean:
		return types.Value{Int: int64(n & 1)}
	case types.BigInt:
		return types.Value{Int: int64(n-2) * 1_000_000_007}
	case types.Double:
		if awkward := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1)}; n < len(awkward) {
			return types.Value{Float: awkward[n]}
		}
		return types.Value{Float: float64(n) / 4}
	case types.Decimal:
		if n%7 == 6 {
			return types.Value{Decimal: decimal.Int128{Lo: uint64(n - 3), Hi: int64(n)}}
		}
		return types.Value{Decimal: decimal.From64(int64(n - 2))}
	case types.String:
		if n == 0 {
			return types.Value{}
		}
		return types.Value{Text: strings.Repeat("ab", n%23) + strconv.Itoa(n)}
	default:
		return types.Value{Int: int64(n - 2)}
	}
}
