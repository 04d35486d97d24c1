package config

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// kind is a type of value: how to parse it, and what to tell a user who got it wrong.
type kind[T any] struct {
	expected string
	parse    func(text string) (T, bool)
}

func boolKind() kind[bool] {
	return kind[bool]{"true or false", func(text string) (bool, bool) {
		value := strings.EqualFold(text, "true")
		return value, value || strings.EqualFold(text, "false")
	}}
}

func intKind(lowest, highest int) kind[int] {
	return kind[int]{fmt.Sprintf("an integer from %d to %d", lowest, highest), func(text string) (int, bool) {
		n, err := strconv.Atoi(text)
		return n, err == nil && lowest <= n && n <= highest
	}}
}

func stringKind() kind[string] {
	return kind[string]{"text", func(text string) (string, bool) { return text, true }}
}

// enumKind accepts any letter case and yields the choice as it is spelled here.
func enumKind(choices ...string) kind[string] {
	return kind[string]{"one of " + strings.Join(choices, ", "), func(text string) (string, bool) {
		i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, text) })
		if i < 0 {
			return "", false
		}
		return choices[i], true
	}}
}

func listKind() kind[[]string] {
	return kind[[]string]{"a list separated by ;", func(text string) ([]string, bool) {
		var items []string
		for item := range strings.SplitSeq(text, ";") {
			if item = strings.TrimSpace(item); item != "" {
				items = append(items, item)
			}
		}
		return slices.Clip(items), true
	}}
}

// durationKind takes Flink's spellings, in which a bare number is milliseconds, and Go's.
func durationKind(shortest time.Duration) kind[time.Duration] {
	expected := "a duration such as 10s or 500 ms"
	if shortest > 0 {
		expected += ", at least " + shortest.String()
	}
	return kind[time.Duration]{expected, func(text string) (time.Duration, bool) {
		if n, ok := parseQuantity(text, durationUnit); ok {
			return time.Duration(n), time.Duration(n) >= shortest
		}
		d, err := time.ParseDuration(text)
		return d, err == nil && d >= shortest
	}}
}

// sizeKind yields bytes. Its units are powers of 1024.
func sizeKind() kind[int64] {
	return kind[int64]{"a size such as 256mb", func(text string) (int64, bool) { return parseQuantity(text, sizeUnit) }}
}

// parseQuantity reads a number and a unit. scaleOf returns 0 for a unit that it does not know.
func parseQuantity(text string, scaleOf func(unit string) int64) (int64, bool) {
	number := strings.TrimRightFunc(text, unicode.IsLetter)
	scale := scaleOf(strings.ToLower(text[len(number):]))
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	total := math.Round(n * float64(scale))
	if err != nil || scale == 0 || math.IsNaN(n) || n < 0 || total >= math.MaxInt64 {
		return 0, false
	}
	return int64(total), true
}

func durationUnit(unit string) int64 {
	switch unit {
	case "", "ms", "milli", "millis", "millisecond", "milliseconds":
		return int64(time.Millisecond)
	case "s", "sec", "secs", "second", "seconds":
		return int64(time.Second)
	case "m", "min", "minute", "minutes":
		return int64(time.Minute)
	case "h", "hour", "hours":
		return int64(time.Hour)
	case "d", "day", "days":
		return int64(24 * time.Hour)
	}
	return 0
}

func sizeUnit(unit string) int64 {
	switch unit {
	case "", "b", "bytes":
		return 1
	case "k", "kb", "kib":
		return 1 << 10
	case "m", "mb", "mib":
		return 1 << 20
	case "g", "gb", "gib":
		return 1 << 30
	case "t", "tb", "tib":
		return 1 << 40
	}
	return 0
}
