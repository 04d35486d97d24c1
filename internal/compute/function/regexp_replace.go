package function

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// replacement is the third argument of REGEXP_REPLACE, read for one pattern.
type replacement struct {
	// template is in the syntax of regexp.Expand.
	template []byte
	groups   int
}

func compileReplacement(source string, re *regexp.Regexp) (r replacement, err error) {
	for s := source; s != ""; {
		if group, size := cutGroup(s, re); size > 0 {
			if group < 0 || group > re.NumSubexp() {
				return r, fmt.Errorf(`the replacement names the group %.40s, which the pattern %.100q lacks; write \%.40s for that text itself`, s[:size], re, s[:size])
			}
			r.template, r.groups, s = fmt.Appendf(r.template, "${%d}", group), r.groups+1, s[size:]
			continue
		}
		if strings.HasPrefix(s, `\\`) || strings.HasPrefix(s, `\$`) {
			s = s[1:]
		}
		if s[0] == '$' {
			r.template = append(r.template, '$')
		}
		r.template, s = append(r.template, s[0]), s[1:]
	}
	return r, nil
}

// cutGroup reads a reference to a group at the start of s. Its size is 0 if there is none, and an unknown name is group -1.
func cutGroup(s string, re *regexp.Regexp) (group, size int) {
	digitAt := func(i int) bool { return i < len(s) && s[i]-'0' <= 9 }
	if (s[0] == '\\' || s[0] == '$') && digitAt(1) {
		// As in Java, a further digit counts only if the pattern has such a group.
		for group, size = int(s[1]-'0'), 2; s[0] == '$' && digitAt(size) && group*10+int(s[size]-'0') <= re.NumSubexp(); size++ {
			group = group*10 + int(s[size]-'0')
		}
		return group, size
	}
	if !strings.HasPrefix(s, "${") {
		return 0, 0
	}
	name, _, closed := strings.Cut(s[len("${"):], "}")
	if !closed {
		return -1, len("${")
	}
	group, err := strconv.Atoi(name)
	if err != nil {
		group = re.SubexpIndex(name)
	}
	return group, len("${}") + len(name)
}

func checkReplacement(args []Arg) error {
	if !args[1].known() {
		return nil
	}
	p, err := compileRegexp(args[1].Const.Text)
	if err == nil && args[2].known() {
		_, err = compileReplacement(args[2].Const.Text, p.re)
	}
	return err
}

func regexpReplaceKernel(c *Call) Kernel {
	var pattern *regexp.Regexp
	replacements := compiled[replacement]{compile: func(source string) (replacement, error) { return compileReplacement(source, pattern) }}
	return regexpText(func(_ []byte, re *regexp.Regexp, r row) ([]byte, error) {
		if re != pattern {
			pattern, replacements.valid = re, false
		}
		with, err := replacements.of(r.text(2))
		if err != nil {
			return nil, err
		}
		if with.outgrows(re, r.text(0)) {
			return nil, errValueTooLong
		}
		return re.ReplaceAll(r.text(0), with.template), nil
	})(c)
}

// outgrows reports whether replacing might take more memory than a batch may. It searches s only if that is long.
func (r replacement) outgrows(re *regexp.Regexp, s []byte) bool {
	if (len(s)+1)*len(r.template) <= MaxBatchBytes {
		return false
	}
	size := 0
	re.ReplaceAllFunc(s, func(match []byte) []byte {
		size += len(r.template) + r.groups*len(match)
		return nil
	})
	return size > MaxBatchBytes
}
