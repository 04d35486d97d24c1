package function

import "fmt"

// Java's letters differ by case alone, and other engines give them other meanings. So a pattern such as yyyy-mm-dd is
// valid, yet never what its writer wants. Those are refused.

const (
	dateLetters = "yuQMLdD"
	hourLetters = "HkhK"

	minutesForMonth = "m is the minute, and the month is MM"
	noAfternoon     = "h counts to 12, and there is no a for AM or PM; the hour of the day is HH"
)

func patternMistake(source, mistake string) error {
	return fmt.Errorf("in the time pattern %.100q, %s", source, mistake)
}

// compileReadingPattern compiles a pattern by which text is read.
func compileReadingPattern(source string) (timePattern, error) {
	p, err := compileTimePattern(source)
	if err == nil && p.lacksAfternoon() {
		return nil, patternMistake(source, noAfternoon)
	}
	return p, err
}

func (p timePattern) lacksAfternoon() bool { return p.has("hK") && !p.has("aHk") }

// mistake says which letter stands where another is meant, if one does.
func (p timePattern) mistake() string {
	for i, f := range p {
		before, after := p.neighbour(i, -1), p.neighbour(i, 1)
		switch {
		case f.letter == 'm' && (before.is(dateLetters) || after.is(dateLetters)) && !before.is(hourLetters) && after.letter != 's':
			return minutesForMonth
		case f.letter == 'M' && f.isNumber() && (after.letter == 's' || before.is(hourLetters) && (p[i-1].text == ":" || !after.is(dateLetters))):
			return "M is the month, and the minute is mm"
		case f.letter == 'S' && before.letter == 'm' && !p.has("s"):
			return "S is a digit of the fraction, and the second is ss"
		case f.letter == 's' && before.letter == 's':
			return "s is the second, and a digit of its fraction is S"
		}
	}
	switch {
	case p.has("D") && p.has("ML") && !p.has("d"):
		return "D is the day of the year, and the day of the month is dd"
	case p.has(dateLetters) && p.lacksAfternoon():
		return noAfternoon
	}
	return ""
}

// neighbour returns the nearest field that is not text, in one direction from field i.
func (p timePattern) neighbour(i, step int) patternField {
	for i += step; 0 <= i && i < len(p); i += step {
		if p[i].letter != 0 {
			return p[i]
		}
	}
	return patternField{}
}
