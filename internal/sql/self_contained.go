package sql

import (
	"slices"
	"strings"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/sql/syntax"
)

// SelfContained reports whether a statement is a query that every cluster would answer alike: it reads no table, view or file,
// calls only built-in functions and, unless cfg sets the time zone, does not depend on one.
func SelfContained(text string, params []Param, cfg *config.Config) bool {
	statement, err := syntax.Parse(text)
	query, isQuery := statement.(*syntax.Query)
	if err != nil || !isQuery {
		return false
	}
	s := &dependencies{}
	syntax.Walk(query, s.visit)
	for _, param := range params {
		if name, err := syntax.ParseType(param.Type); err == nil {
			syntax.Walk(name, s.visit)
		}
	}
	return !s.cluster && (!s.zone || config.LocalTimeZone.IsSet(cfg))
}

// dependencies finds what a query needs besides its text.
type dependencies struct {
	cluster, zone bool
	// ctes are the names of WITH that are in scope.
	ctes     []string
	builtins []string
}

func (s *dependencies) visit(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.Query:
		if len(n.With) > 0 {
			s.visitWith(n)
			return false
		}
	case *syntax.TableRef:
		s.cluster = s.cluster || len(n.Name) > 1 || !slices.Contains(s.ctes, n.Name.Last().Text)
	case *syntax.FileRef, *syntax.TableFunction:
		s.cluster = true
	case *syntax.Call:
		if s.builtins == nil {
			s.builtins = builtinNames()
		}
		s.cluster = s.cluster || n.Qualifier != nil || !slices.Contains(s.builtins, n.Name)
		s.zone = s.zone || bringsZone(n.Name)
	case *syntax.Literal:
		s.zone = s.zone || n.Kind == syntax.TimestampLTZLiteral
	case *syntax.TypeName:
		s.zone = s.zone || strings.HasSuffix(n.Name, "TZ")
	}
	return !s.cluster
}

func (s *dependencies) visitWith(q *syntax.Query) {
	outer := len(s.ctes)
	for _, cte := range q.With {
		syntax.Walk(cte, s.visit)
		s.ctes = append(s.ctes, cte.Name.Text)
	}
	rest := *q
	rest.With = nil
	syntax.Walk(&rest, s.visit)
	s.ctes = s.ctes[:outer]
}

// bringsZone reports whether a function can use the time zone, or give a TIMESTAMP_LTZ, though no argument is one.
func bringsZone(function string) bool {
	switch function {
	case "NOW", "FROM_UNIXTIME", "UNIX_TIMESTAMP", "TIMEZONE", "TO_TIMESTAMP_LTZ", "LOCALTIME", "LOCALTIMESTAMP":
		return true
	}
	return strings.HasPrefix(function, "CURRENT_")
}
