package binder

import (
	"fmt"

	"github.com/flottdb/flott/internal/sql/plan"
)

// whyText ends the error of a function that does not take its arguments. If one is a column that inference left as text,
// it names the value that made it so.
func (b *binder) whyText(args []*plan.Expr) string {
	for _, arg := range args {
		if arg.Function == "COALESCE" || arg.Function == "NULLIF" {
			arg = arg.Args[0]
		}
		if origin, ok := b.plan.InferredText(arg.Column); ok {
			if why := origin.Table.WhyText(b.ctx, origin.Column); why != "" {
				return fmt.Sprintf("; column %q is text because %s. TRY_CAST makes such a value NULL", origin.Column, why)
			}
		}
	}
	return ""
}
