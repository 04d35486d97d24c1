package csv

import (
	"math/rand/v2"
	"strings"
	"testing"
)

var fuzzOptions = []options{
	nil, {optionHeader: "true"}, {optionHeader: "false"}, {optionIgnoreErrors: "true"}, {optionTrim: "true", optionSkipRows: "1"},
	{optionEscape: `\`, optionComments: "true", optionNull: `\N`}, {optionDecimal: ",", optionDateFormat: "ddMMyy", optionSkipEmpty: "true"},
	{optionSkipFooter: "1", optionSkipTotals: "true"},
}

var fuzzSeeds = []string{
	"id,s\n1,\"a\"\"\n\"\r\n2,\n,\n3,c\n",
	"sep=;\nTitle;;\n;;\nid;s;\n1.234,5;13.01.2024 1:05 PM;\n2;3 Feb 2024;\nTotal;1;\n",
	"id , s\n1 , \"a\" \n2 , 1e-5\n",
	"\xff\xfe1\x00\t\x00a\x00\n\x00",
	"1|a|\n2|\"b\\\"\"|\r\n3|c|\n",
}

// checkAnyText fails on a panic, on memory left charged, and on rows that depend on how the file is divided.
func checkAnyText(t *testing.T, content string, choice uint8) {
	o, file := fuzzOptions[int(choice)%len(fuzzOptions)], write(t, content)
	query(t, o, file)
	if _, err := readEveryWay(t, newFormat(t, o), file, idAndText); err != nil && !strings.Contains(err.Error(), "t.csv") {
		t.Errorf("%q: the error does not name the file: %v", content, err)
	}
}

func FuzzRead(f *testing.F) {
	for i, seed := range fuzzSeeds {
		f.Add(seed, uint8(i))
	}
	f.Fuzz(checkAnyText)
}

func TestSeededDamage(t *testing.T) {
	pieces := []string{"", ",", ";", "\t", "|", "\"", "'", "\\", "\n", "\r", " ", ".", "0", "#", "\xe9", "\x00", byteOrderMark, ",,\n", "1/2/2024", "\r\r\n", "\x1a", "id,s\n", "NA"}
	for seed := range uint64(250) {
		random := rand.New(rand.NewPCG(seed, 7))
		content := fuzzSeeds[random.IntN(len(fuzzSeeds))]
		for range random.IntN(5) {
			at := random.IntN(len(content) + 1)
			content = content[:at] + pieces[random.IntN(len(pieces))] + content[min(at+random.IntN(3), len(content)):]
		}
		if random.IntN(8) == 0 {
			content = gzipped(content)
		}
		checkAnyText(t, content, uint8(random.Uint32()))
	}
}
