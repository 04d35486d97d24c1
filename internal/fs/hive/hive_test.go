package hive

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestParse(t *testing.T) {
	for name, want := range map[string]Level{
		"p=a%2Fb%2f":                   {Column: "p", Value: "a/b/"},
		"p=a+b=100%":                   {Column: "p", Value: "a+b=100%"},
		"p%3D=%zz%4":                   {Column: "p=", Value: "%zz%4"},
		"p=NULL":                       {Column: "p", Value: "NULL"},
		"p=":                           {Column: "p"},
		"p=__HIVE_DEFAULT_PARTITION__": {Column: "p", Null: true},
		"p=__DEFAULT_PARTITION__":      {Column: "p", Null: true},
		"=1":                           {},
		"2024":                         {},
	} {
		if got, ok := Parse(name); got != want || ok != (want != Level{}) {
			t.Errorf("%s: got %+v, %v", name, got, ok)
		}
	}
}

func TestEveryValueSurvivesItsDirectory(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{hiveNull, flinkNull, "null", "%41", "..", "\xff"}))
	rapid.Check(t, func(t *rapid.T) {
		want := Level{Column: text.Filter(func(s string) bool { return s != "" }).Draw(t, "column"), Null: rapid.Bool().Draw(t, "null")}
		if !want.Null {
			want.Value = text.Draw(t, "value")
		}
		name := Directory(want.Column, want.Value, want.Null)
		if got, _ := Parse(name); got != want || strings.ContainsAny(name, "/\x00") || strings.ContainsAny(name[:1], "_.") || !utf8.ValidString(name) {
			t.Fatalf("%q is read as %+v", name, got)
		}
	})
}
